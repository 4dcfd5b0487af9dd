"""`photos import` and `photos train`."""

import json
import os
import re
import shlex
import sys
from dataclasses import asdict
from importlib.metadata import distribution
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import unquote

import typer

from interfaces.cli.data import catch_up, own_home, say_what_next
from interfaces.cli.terminal import figures, out, plain, print_json, progress_bar, say, table
from ontology.errors import WaymootError
from ontology.fields import checked_id
from waymoot.home import Home

if TYPE_CHECKING:
    from waymoot.photos.checkins import Plan
    from waymoot.photos.exif import Photo
    from waymoot.photos.files import Skipped
    from waymoot.photos.training import Trained

commands = typer.Typer(help="Check-ins from geotagged photos, and context from their pictures.", no_args_is_help=True)
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
NAMES_SHOWN, VISITS_SHOWN = 5, 30
FEW_TO_CHECK_ON = 30


@commands.command("import")
def import_(
    folder: Annotated[Path, typer.Argument(help="Searched for JPEG and HEIC files, with the folders below it.")],
    user: Annotated[str, typer.Option(help="Whose photos they are.")],
    within: Annotated[int, typer.Option(min=1, metavar="METRES", help="How near a photo is to its place.")] = 150,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the visits, and change nothing.")] = False,
    json: Json = False,
) -> None:
    """Turn geotagged photos into check-ins. No image is stored, and nothing leaves this machine."""
    home = own_home()
    try:
        checked_id(user)
    except ValueError as error:
        raise WaymootError(f"--user {error}") from None
    from interfaces.server import open_or_prepare
    from waymoot.photos.checkins import check_in, dry_run_check_in
    from waymoot.photos.exif import read_photos

    skipped: Skipped = {}
    with progress_bar("Reading") as progress:
        photos = read_photos(folder, skipped, progress)
    photos = _classified(photos, home)
    if dry_run or not photos:
        plan, running = dry_run_check_in(home, photos, user, within / 1000), None
    else:
        plan, version = check_in(open_or_prepare(home), photos, user, within / 1000)
        running = catch_up(home, version)

    if json:
        print_json({"dry_run": dry_run, **plan.summary(), "skipped": _listed(skipped, folder)})
    else:
        _print_visits(plan)
        _print_skipped(skipped, folder)
    if dry_run:
        say("This was a dry run: nothing was changed.")
    elif running is not None:
        say_what_next(running, changed=bool(plan.tables()))


@commands.command()
def train(
    folder: Annotated[Path, typer.Argument(help="A folder for each class, by themselves or under train/ and test/.")],
    context: Annotated[
        str | None, typer.Option(help="What the classes are of, such as weather. Default: the folder's name.")
    ] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Also measure the paper's three simpler models.")] = False,
    json: Json = False,
) -> None:
    """Train TrFEMNet on labelled photos, for `photos import` to use. The first time, it downloads ResNet-50."""
    from waymoot.photos.folders import classes_of, find_examples
    from waymoot.photos.model_paths import RESNET, model_file, resnet_file

    home, context = Home.find(), (context or folder.resolve().name).lower()
    skipped: Skipped = {}
    examples = find_examples(folder, skipped)
    if not re.fullmatch(r"\w[\w -]{0,59}", context):
        raise WaymootError(f"{context!r} cannot name a context; give a word with --context, such as weather")
    try:
        from waymoot.photos import models, network, training
    except ModuleNotFoundError as error:
        raise WaymootError(f"training needs {error.name}. Install the photos extra: {_install_command()}") from None

    _say_what_maps(context, classes_of(examples))
    file = model_file(home, context)
    file.parent.mkdir(parents=True, exist_ok=True)
    if not resnet_file(home).exists():
        say(f"This downloads ResNet-50 ({RESNET}, 100 MB) from the Hugging Face hub. No photo leaves this machine.")
        models.download_resnet(home)
    with progress_bar(f"Running the frozen layers ({network.DEVICE})") as progress:
        training_set = training.prepare(models.load_frozen(home), examples, file.parent, skipped, progress)
    trained = {}
    for name in network.DESIGNS if compare else [network.TRFEMNET]:
        with progress_bar(f"Training {name}") as progress:
            trained[name] = training.train(training_set, network.DESIGNS[name], progress)
    kept = trained[network.TRFEMNET]
    kept.classifier.save(file)

    if json:
        measured = [
            {"model": name, "threshold": each.classifier.threshold} | {k: asdict(v) for k, v in each.scores.items()}
            for name, each in trained.items()
        ]
        about = {"context": context, "classes": kept.classifier.classes, "file": _name(file)}
        print_json(about | {"models": measured, "skipped": _listed(skipped, folder)})
    else:
        _print_scores(trained)
        _print_skipped(skipped, folder)
    say(f"Saved TrFEMNet for {context} as {file}.")
    if kept.classifier.threshold is None:
        say("It is never both sure and right often enough, so it will fill in nothing. Add photos, or check labels.")
    elif (checked_on := kept.scores["validation"].photos) < FEW_TO_CHECK_ON:
        say(f"Its threshold rests on only {checked_on} validation photos. Add photos before you rely on it.")


def _classified(photos: "list[Photo]", home: Home) -> "list[Photo]":
    from waymoot.photos.model_paths import trained_contexts

    if not (photos and (contexts := trained_contexts(home))):
        return photos
    try:
        from waymoot.photos.models import classify, load_classifiers, load_frozen
    except ModuleNotFoundError:
        say(f"The trained models fill in nothing without the photos extra. Install it: {_install_command()}")
        return photos
    frozen = load_frozen(home)
    classifiers = load_classifiers(home, contexts, frozen)
    for context in contexts:
        if classifiers[context].is_outdated:
            del classifiers[context]
            say(
                f"The {context} model is from an earlier version, which could label photos unlike its training. "
                f"It fills in nothing until you train it again: waymoot photos train FOLDER --context {context}"
            )
    if not classifiers:
        return photos
    with progress_bar(f"Looking for {' and '.join(classifiers)}") as progress:
        return classify(photos, frozen, classifiers, progress)


def _install_command() -> str:
    """Waymoot is on no package index, so this names the folder that it was installed from."""
    origin = json.loads(distribution("waymoot").read_text("direct_url.json") or '{"url": "WAYMOOT_FOLDER"}')
    editable = ["--editable"] if origin.get("dir_info", {}).get("editable") else []
    project = unquote(origin["url"].removeprefix("file://"))
    return shlex.join([sys.executable, "-m", "pip", "install", *editable, f"{project}[photos]"])


def _say_what_maps(context: str, classes: list[str]) -> None:
    from waymoot.photos.labels import COLUMNS, words_for

    if context not in COLUMNS:
        say(f"Check-ins have no {context}, so this model will fill in nothing. --context takes {', '.join(COLUMNS)}.")
    elif unmapped := [name for name in classes if not words_for(context, name)]:
        say(f"Classes that are no word for {COLUMNS[context]}, and will fill in nothing: {', '.join(unmapped)}.")


def _print_visits(plan: "Plan") -> None:
    changed = [visit for visit in plan.visits if visit.status != "known"]
    rows = table("Local time", "Place", figures("Photos"), "Model-labelled", "Check-in")
    for visit in changed[:VISITS_SHOWN]:
        place = f"{visit.place.name} ({visit.place.id})" if visit.place.name else visit.place.id
        labels = ", ".join(visit.labels.values()) or "-"
        rows.add_row(f"{visit.local_time:%Y-%m-%d %H:%M}", plain(place), f"{len(visit.photos):,}", labels, visit.status)
    if changed:
        out.print(rows)
        out.print(f"and {len(changed) - VISITS_SHOWN:,} more; --json lists all\n" * (len(changed) > VISITS_SHOWN))
    new, filled, known = (sum(v.status == status for v in plan.visits) for status in ("new", "filled in", "known"))
    out.print(f"Photos used: {sum(len(visit.photos) for visit in plan.visits):,}")
    out.print(f"Visits: {new:,} new, {filled:,} filled in, {known:,} already known")
    out.print(plain(f"New places, private to {plan.user}: {len(plan.new_places):,}"))


def _print_scores(trained: "dict[str, Trained]") -> None:
    rows = table("Model", "Part", *map(figures, ("Photos", "Right", "Threshold", "Confident", "Of those, right")))
    for name, each in trained.items():
        threshold = f"{each.classifier.threshold:.3f}" if each.classifier.threshold else "-"
        for part, score in each.scores.items():
            right, sure = _share(score.right, score.photos), _share(score.confident_and_right, score.confident)
            rows.add_row(name, part, f"{score.photos:,}", right, threshold, f"{score.confident:,}", sure)
    out.print(rows)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def _print_skipped(skipped: "Skipped", folder: Path) -> None:
    by_reason: dict[str, list[str]] = {}
    for entry in _listed(skipped, folder):
        by_reason.setdefault(entry["reason"], []).append(entry["file"])
    rows = table("Skipped", figures("Files"), "Names")
    for reason, names in sorted(by_reason.items()):
        more = ", ... (--json lists all)" * (len(names) > NAMES_SHOWN)
        rows.add_row(reason, f"{len(names):,}", plain(", ".join(names[:NAMES_SHOWN]) + more))
    if skipped:
        out.print()
        out.print(rows)


def _listed(skipped: "Skipped", folder: Path) -> list[dict[str, str]]:
    return [{"file": _name(path.relative_to(folder)), "reason": reason} for path, reason in sorted(skipped.items())]


def _name(path: Path) -> str:
    """A file's name need not be UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")
