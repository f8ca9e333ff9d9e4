"""Invented building names."""

# The three lengths (41, 19, 23) are coprime, so stepping through all at once gives every name.
THEMES = """
    Copper Lantern Willow Granite Heron Saffron Orchard Beacon Juniper Harvest Marble Thistle
    Compass Linden Cobalt Kestrel Anchor Bramble Silver Meadow Falcon Chestnut Indigo Bellows
    Otter Quince Pewter Larch Comet Barley Slate Curlew Almond Spindle Russet Hawthorn Ferry
    Cinder Plover Mulberry Sundial
""".split()  # noqa: SIM905
PLACES = """
    Wharf Hill Gate Square Bridge Green Quay Lane Cross Park Row Street Field Bank Well Grove
    Terrace Yard Walk
""".split()  # noqa: SIM905
KINDS = """
    Library Hall Exchange Theatre Museum College Observatory Station Guildhall Gallery Market
    Academy Courthouse Baths Archive Hotel Granary Institute Mint Playhouse Conservatory Arcade
    School
""".split()  # noqa: SIM905


def building_name(number: int) -> str:
    """A name that no other number has."""
    name = " ".join(words[number % len(words)] for words in (THEMES, PLACES, KINDS))
    lap = number // (len(THEMES) * len(PLACES) * len(KINDS))
    return f"{name} {lap + 1}" if lap else name
