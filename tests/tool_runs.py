"""Running command-line tools from tests."""

import subprocess


def run(*command, input=None, **options):
    """The finished process, with its output as text."""
    return subprocess.run(
        list(map(str, command)),
        input=input,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=300,
        **options,
    )


def output_of(*command, **options):
    """What a command prints. It has to succeed."""
    done = run(*command, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stderr}"
    return done.stdout


def fir_opt(text, *flags):
    """What fir-opt prints, less its final empty line. It can report an error and still exit 0."""
    done = run("fir-opt", *flags, input=text)
    assert done.returncode == 0, done.stderr
    assert "error:" not in done.stderr, done.stderr
    return done.stdout.removesuffix("\n")
