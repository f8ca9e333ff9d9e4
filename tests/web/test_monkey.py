from tests.web.monkey.run import Run, installation


def test_two_tabs_keep_to_the_truth_through_bad_weather(browser, tmp_path):
    with installation(tmp_path) as server:
        counts = Run(browser, server, seed=1).go(steps=80)
    assert counts["decisions"] and counts["faults"]
