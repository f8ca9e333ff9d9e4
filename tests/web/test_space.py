from tests.api.serving import serving_a_copy
from tests.web.driving import see


def test_the_page_shows_the_space_in_use(visit, trained_once, town, tmp_path):
    with serving_a_copy(trained_once, tmp_path) as server:
        space = server.admin.call("GET", "/v1/space")
        assert space["photos"] == sum(path.stat().st_size for path in town.glob("train/*/*"))
        assert space["used"] > space["photos"] + space["features"] + space["models"]
        server.admin.new_app().refusal("GET", "/v1/space", 403)
        page = visit(server.admin, at="activity")
        see(page, f"photos {space['photos'] / 1000:.0f}\u00a0kB")
        see(page, "Its disk has")
