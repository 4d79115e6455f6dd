"""The installed manual's length, its links, and the commands, files and columns that it names."""

import fnmatch
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import manual
from scratch import SOURCE

MOST_WORDS = 15000
SOURCE_FOLDERS = ("harness", "cpu", "cuda", "include", "python", "reference", "scripts", "tests")


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", manual.prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", manual.prose(page))]


def simple_commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.shlex(line, posix=True, punctuation_chars="|&;<>")
        words.whitespace_split = True
        command = []
        for word in [*words, ";"]:
            if word.strip("|&;<>"):
                command.append(word)
            elif command:
                yield command
                command = []


def source_files(*folders):
    paths = (path for folder in folders for path in (SOURCE / folder).rglob("*"))
    return [path for path in paths if path.is_file()]


class Text(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.prefix = Path(folder.name).resolve() / "the tree"
        manual.install(cls.prefix)
        cls.shared = cls.prefix / "share/convrig"
        cls.pages = manual.pages(cls.shared)

    def convrig(self, *arguments):
        command = [self.prefix / "bin/convrig", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.prefix)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def assert_leads_somewhere(self, folder, link):
        name, _, anchor = link.partition("#")
        target = (folder / name).resolve()
        self.assertTrue(target.exists() and target.is_relative_to(self.prefix), "not installed")
        if anchor:
            self.assertIn(anchor, anchors(target))

    def assert_options_exist(self, command):
        """Returns whether the command is one of ours."""
        names = [Path(word).name for word in command[:-1]]
        if "convrig" in names:
            arguments = command[names.index("convrig") + 1 :]
            # The options before a --help are parsed, and a bad one ends the command first.
            if arguments[0] != "COMMAND" and arguments != ["--help"]:
                self.convrig(*arguments, "--help")
            return True
        if not command[0].endswith(".sh"):
            return False
        # A bundle has its scripts at its top.
        script = (SOURCE / command[0].replace("build/bundle/", "scripts/")).read_text()
        own = command[: command.index("--")] if "--" in command else command
        for option in re.findall(r"(?<= )--[a-z-]+(?![\w=-])", " ".join(own)):
            self.assertIn(option, script)
        return True

    def test_it_is_short(self):
        words = sum(len(page.read_text().split()) for page in self.pages)
        self.assertLessEqual(words, MOST_WORDS)

    def test_help_leads_to_it(self):
        self.assertEqual(self.convrig("--prefix"), f"{self.prefix}\n")
        for arguments in (["--help"], ["run", "--help"]):
            self.assertIn(f"{self.shared}/docs/recipes.md\n", self.convrig(*arguments))

    def test_the_readme_lists_every_page(self):
        readme = self.pages[0].read_text()
        self.assertEqual([p.name for p in self.pages[1:] if f"(docs/{p.name})" not in readme], [])

    def test_links_work_where_it_is_installed(self):
        for page in self.pages:
            for link in re.findall(r"\]\((?!https?:)([^)]+)\)", manual.prose(page)):
                with self.subTest(page=page.name, link=link):
                    own = page.name if link.startswith("#") else ""
                    self.assert_leads_somewhere(page.parent, own + link)

    def test_the_source_names_only_pages_that_exist(self):
        for path in source_files(*SOURCE_FOLDERS, "configs", "examples", "cmake"):
            for link in re.findall(rb"\bdocs/[\w-]+\.md(?:#[\w-]+)?", path.read_bytes()):
                with self.subTest(file=str(path), link=link):
                    self.assert_leads_somewhere(self.shared, link.decode())

    def test_the_files_that_it_names_exist(self):
        places = [SOURCE, SOURCE / "harness", self.prefix / "include", self.prefix]
        for page in self.pages:
            for span in code_spans(page):
                name = span.split()[0]
                is_folder = name.startswith(tuple(f"{folder}/" for folder in SOURCE_FOLDERS))
                is_source = re.fullmatch(r"[\w/]+/\w+\.(c|h)", name)
                if (is_folder or is_source) and not re.search("[A-Z]{4}", name):
                    with self.subTest(page=page.name, name=name):
                        self.assertTrue(any((place / name).exists() for place in places))

    def test_blocks_are_marked_rightly(self):
        for block in (block for page in self.pages for block in manual.blocks(page)):
            with self.subTest(block.place):
                self.assertLessEqual(set(block.marks), {"file", "exit", "not-run"})
                if "file" not in block.marks:
                    self.assertIn(block.language, ("sh", "python", "yaml", "text", "c", "json"))

    def test_commands_that_are_not_run_have_real_options(self):
        checked = 0
        for page in self.pages:
            scripts = [b.text for b in manual.blocks(page) if "not-run" in b.marks]
            scripts += [span for span in code_spans(page) if re.search(r"convrig |^scripts/", span)]
            for command in simple_commands("\n".join(scripts)):
                with self.subTest(page=page.name, command=command):
                    checked += self.assert_options_exist(command)
        self.assertGreater(checked, 20)

    def test_options_in_the_prose_exist(self):
        """Some are those of scripts, or of the tools whose commands are imported."""
        overview = self.convrig("--help")
        commands = re.findall(r"(?m)^  (\w+) ", overview.split("Commands:")[1].split("\n\n")[0])
        texts = [overview, *(self.convrig(command, "--help") for command in commands)]
        texts += [path.read_text() for path in SOURCE.glob("scripts/*.sh")]
        known = set(re.findall(r"--([\w-]+)", "\n".join(texts)))
        foreign = "".join(path.read_text() for path in source_files("harness/import"))
        for page in self.pages:
            also = set(re.findall(r'"-*([\w-]+)"', foreign)) if page.name == "import.md" else set()
            spans = " ".join(span for span in code_spans(page) if span.startswith("--"))
            self.assertEqual(set(re.findall(r"--([\w-]+)", spans)) - known - also, set(), page.name)

    def test_every_column_is_explained(self):
        case = "{input: [1, 1, 1, 1], filter: [1, 1, 1, 1]}"
        table = self.convrig(
            *("run", "--case", case, "--backend=cpu-direct", "--relative-to=cpu-im2col"),
            *("--baseline", self.prefix, "--threads=1", "--budget=0.1", "--threshold=1000"),
            "--csv=r.csv",
        )
        heading = next(line for line in table.splitlines() if line.startswith("case ")).split()
        self.assertIn("verdict", heading)
        columns = (self.prefix / "r.csv").read_text().splitlines()[0].split(",")
        for page, names in (("commands.md", heading), ("reports.md", columns)):
            globs = code_spans(self.shared / "docs" / page)
            missing = [name for name in names if not any(fnmatch.fnmatch(name, g) for g in globs)]
            self.assertEqual(missing, [], page)


if __name__ == "__main__":
    unittest.main()
