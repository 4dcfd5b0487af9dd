"""What each of the five proposers knows, under the `tuned` method."""
