"""The kinds of place, and the words that the town's names are made of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    categories: str
    share: float
    nouns: tuple[str, ...]
    opens: int
    closes: int
    """Local hours. 0 to 24 is always open."""
    peak: int
    """The hour at which people tend to come."""
    days: str = "Mo-Su"
    outdoor: bool = False
    mood: str = "normal"


KINDS = (
    Kind("cafe", 18, ("Café", "Coffee House", "Tea Room", "Espresso Bar"), 7, 19, 9, mood="tired"),
    Kind("bakery;cafe", 7, ("Bakery", "Patisserie"), 6, 15, 8),
    Kind("restaurant", 20, ("Kitchen", "Grill", "Bistro", "Fish House", "Table"), 12, 23, 20, mood="happy"),
    Kind("bar", 9, ("Tavern", "Lounge", "Terrace Bar"), 17, 24, 22, mood="excited"),
    Kind("museum", 7, ("Museum", "Collection", "House"), 10, 17, 13, days="Tu-Su"),
    Kind("gallery", 6, ("Gallery", "Studio"), 11, 19, 16, days="Tu-Sa"),
    Kind("theatre", 4, ("Theatre", "Cinema", "Music Hall"), 16, 23, 20, days="We-Su", mood="excited"),
    Kind("shop", 9, ("Books", "Pottery", "Records", "Antiques"), 9, 18, 15, days="Mo-Sa"),
    Kind("market;shop", 4, ("Market", "Bazaar"), 7, 14, 10, outdoor=True),
    Kind("park", 8, ("Park", "Gardens", "Grove"), 6, 21, 16, outdoor=True, mood="happy"),
    Kind("viewpoint", 4, ("Lookout", "Steps", "Tower"), 0, 24, 18, outdoor=True, mood="happy"),
    Kind("beach", 4, ("Beach", "Cove", "Sands"), 0, 24, 13, outdoor=True, mood="happy"),
)

# fmt: off
EPITHETS = (
    "Harbour", "Lantern", "Old Mill", "Jasmine", "Saffron", "Blue Door", "Fig Tree", "Anchor", "Olive", "Citadel",
    "Pelican", "Copper", "Mariners'", "Almond", "Three Palms", "Lighthouse", "Weavers'", "Sunrise", "Coral", "Cedar",
    "Windmill", "Amber", "Salt Road", "Heron", "Orange Court", "Clocktower", "Tanners'", "Bellflower", "Indigo",
    "Fountain", "Swallow", "Pomegranate", "White Sail", "Cypress", "Moonrise", "Ropewalk", "Laurel", "Compass",
)
GIVEN_NAMES = (
    "bo", "cy", "dara", "eli", "farid", "gita", "hana", "idris", "jun", "karim", "lena", "mateo", "nadia", "omar",
    "pia", "quinn", "rafa", "sofia", "tariq", "uma", "vera", "wale", "xena", "yusuf", "zoe", "amir", "bea", "chen",
    "dina", "emre", "fatima", "goran", "hugo", "ines", "jamal", "kira", "luis", "maya", "nils", "olga", "pavel",
    "rosa", "samir", "tess", "viktor", "wanda", "yara", "zaid",
)
# fmt: on
