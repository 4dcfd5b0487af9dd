"""Port Almara, an invented town, generated from a seed. None of its places or people exist."""

NOTICE = "Port Almara is an invented town: none of its places, people or ratings exist"
REGULAR = "ana"
NEWCOMER = "noor"
FRIENDS_OF_REGULAR = ["eli", "nils"]
