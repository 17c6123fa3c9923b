"""The lessons that a command is given, and the command that writes them as a site."""

from pathlib import Path

import click

from ucl.cli.options import FOLDER

lessons_option = click.option(
    "--lessons",
    "lesson_folders",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Add a folder of your own lessons. Repeatable.",
)


def add_lessons(folders: tuple[Path, ...]) -> list[str]:
    """Return what is wrong with any of the lessons."""
    from ucl.lessons import course

    if empty := [folder for folder in folders if not any(folder.glob("*.md"))]:
        raise click.UsageError(f"{empty[0]} has no lessons. Give the folder that holds their .md files.")
    course.FOLDERS.extend(folders)
    return course.read_lessons()[1]


@click.command("course")
@click.option("-o", "--output", type=FOLDER, default="ucl-course", help="The folder to write.")
@lessons_option
@click.pass_context
def write_course(context: click.Context, output: Path, lesson_folders: tuple[Path, ...]) -> None:
    """Write the lessons as pages that work from disk or on any static host."""
    from tqdm import tqdm

    from ucl.cli.progress import ticking
    from ucl.datasets.catalog import load_dataset
    from ucl.lessons import course
    from ucl.lessons.lesson import Lesson
    from ucl.site import building, states

    if problems := add_lessons((*context.find_root().params.get("lesson_folders", ()), *lesson_folders)):
        raise click.ClickException("\n".join(problems))
    every = course.read_lessons()[0]
    for name in dict.fromkeys(name for lesson in every for name in lesson.missing_data):
        click.echo(f"Downloading {name}, which a lesson needs.", err=True)
        load_dataset(name)
    total = sum(len(states.states_of(lesson)) for lesson in every)
    with ticking(tqdm(total=total, unit="picture", mininterval=1)) as bar:

        def note(lesson: Lesson) -> None:
            bar.set_description(lesson.slug, refresh=False)
            bar.update()

        building.build_site(every, output, note)
    click.echo(f"Wrote {len(every)} lessons. Open {output / 'index.html'}, or put the folder on any static host.")
