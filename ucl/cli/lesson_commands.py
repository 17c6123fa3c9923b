"""The lessons that a command is given, and the command that writes them as a site."""

from pathlib import Path

import click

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
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="The folder, or with --scorm the zip file.  [default: ucl-course]",
)
@click.option("--scorm", is_flag=True, help="Write a SCORM 1.2 package, which reports marks to a learning platform.")
@lessons_option
@click.pass_context
def write_course(context: click.Context, output: Path | None, scorm: bool, lesson_folders: tuple[Path, ...]) -> None:
    """Write the story, the lessons and four explorers as pages that work from disk or on any static host."""
    from tqdm import tqdm

    from ucl._formats.files import write_atomically
    from ucl._runtime.environment import caching
    from ucl.cli.progress import ticking
    from ucl.datasets.catalog import load_dataset
    from ucl.lessons import course, facts
    from ucl.site import building, states
    from ucl.site.building import package

    output = output or Path("ucl-course.zip" if scorm else "ucl-course")
    if output.exists() and output.is_dir() == scorm:
        raise click.UsageError(
            f"{output} is a {'folder' if scorm else 'file'}. Name {'a zip file' if scorm else 'a folder'}."
        )
    problems = add_lessons((*context.find_root().params.get("lesson_folders", ()), *lesson_folders))
    every = [] if problems else course.read_lessons()[0]
    for name in dict.fromkeys(name for lesson in every for name in lesson.missing_data):
        click.echo(f"Downloading {name}, which a lesson needs.", err=True)
        load_dataset(name)
    with caching():
        problems += [
            slip
            for lesson in every
            if not lesson.is_built_in
            for slip in facts.slips_in(lesson, dict(facts.measure(lesson)))
        ]
        if problems:
            raise click.ClickException("\n".join(problems))
        pages = building.pages_of(every)
        (output.parent if scorm else output).mkdir(parents=True, exist_ok=True)
        with ticking(
            tqdm(total=sum(len(states.states_of(page)) for page in pages), unit="picture", mininterval=1)
        ) as bar:
            files = building.site_files(pages, lambda _: bar.update())
    # No file is written until all pages are computed, so that a failure leaves an earlier site as it was.
    if scorm:
        write_atomically(output, package(files, every))
        click.echo(f"Wrote {len(every)} lessons. Upload {output} to your learning platform as a SCORM package.")
        return
    for name, text in files.items():
        write_atomically(output / name, text.encode())
    click.echo(f"Wrote {len(every)} lessons. Open {output / 'index.html'}, or put the folder on any static host.")
