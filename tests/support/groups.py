"""An invented town of two steak lovers and a vegan."""

PLACES = [
    (f"{kind}{number}", f"{kind.title()} {name}", 60 + number / 1000, 25 + column / 1000, categories)
    for column, (kind, categories) in enumerate(
        {"steak": "restaurant;steak_house", "vegan": "restaurant;vegan", "market": "marketplace", "pub": "pub"}.items()
    )
    for number, name in enumerate(["Oak", "Elm", "Ash"], 1)
]
TASTES = [(user, "steak_house", True) for user in ("ana", "bo")] + [("cy", "vegan", True)]
TASTES += [(user, "market", True) for user in ("ana", "bo", "cy")]


def as_csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def load_town(stage):
    stage.load(
        places=as_csv("id,name,lat,lon,categories", PLACES),
        tastes=as_csv("user,category,likes", TASTES),
        friends="user,friend\nana,bo\nana,cy\nbo,cy\nana,di",
        consents="user,groups\nana,yes\nbo,yes\ncy,yes\ndi,no\nzed,yes",
    )
