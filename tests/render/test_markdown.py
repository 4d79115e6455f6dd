"""The summary for a pull request, as GitHub's own renderer shows it."""

import shutil
import subprocess
import sys
import unittest
from xml.etree import ElementTree

from made_up import HOSTILE, against_baseline, row, write
from scratch import ScratchTest


class Markdown(ScratchTest):
    def render(self):
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
        page = subprocess.check_output(["cmark-gfm", "--unsafe", *extensions, self.root / "s.md"])
        return ElementTree.fromstring(b"<body>" + page + b"</body>")

    def summary(self, rows):
        self.convrig(0, "report", write(self.root / "r.csv", rows), "--markdown", "s.md")
        return self.render()

    def test_the_worst_comes_first(self):
        rows = [row(f"by{percent}", **against_baseline(1 + percent / 100)) for percent in (5, 9, 0)]
        page = self.summary([*rows, row(status="crash"), row(status="fail", known="old")])
        headline = "convrig: 1 failed, 1 known failure, 3 passed (2 slower)"
        self.assertEqual(page.find("h2").text, headline)
        titles = [title.text for title in page.iter("h3")]
        self.assertEqual(titles, ["Failures", "Slower", "Known failures", "Backends"])
        _, slower, _, backends = page.iter("tbody")
        self.assertEqual([line[0][0].text for line in slower], ["net/by9", "net/by5"])
        self.assertEqual([cell.text for cell in backends[0][2:]], ["3 of 5", "1.7", "+4.6%"])

    def test_a_step_summary_is_added_to_and_another_file_replaced(self):
        report = "report", write(self.root / "r.csv", [row()]), "--markdown", "s.md"
        with open(self.root / "s.md", "a") as other_writer:
            print("## Build\n<p>ok</p>", end="", file=other_writer, flush=True)
            self.convrig(0, *report, GITHUB_STEP_SUMMARY="s.md")
            self.convrig(0, *report, GITHUB_STEP_SUMMARY=str(self.root / "s.md"))
            print("## Upload", file=other_writer)
        titles = [title.text for title in self.render().iter("h2")]
        self.assertEqual(titles, ["Build", *["convrig: 1 passed"] * 2, "Upload"])
        self.convrig(0, *report, GITHUB_STEP_SUMMARY="other.md")
        self.assertEqual(len(list(self.render().iter("h2"))), 1)

    def test_it_fits_in_a_comment(self):
        long = {"detail": "|" * 900, "backend": "|" * 900, "suite": "|" * 900}
        kinds = [{"status": "fail"}, {"status": "skipped"}, {"verdict": "lost"}]
        kinds += [{"verdict": "slower"}, {"known": "|" * 900}]
        self.summary([row(c=c, **long | kind) for c in range(1, 50) for kind in kinds])
        self.assertLess((self.root / "s.md").stat().st_size, 65536)

    def test_names_stay_text(self):
        for name in HOSTILE:
            write(self.root / "a.csv", [row(), row(name, name)])
            write(
                self.root / "b.csv", [row(device=name), row(name, name, status="fail", detail=name)]
            )
            self.convrig(1, "compare", "a.csv", "b.csv", "--markdown", "s.md")
            page = self.render()
            tags = {"body", "h2", "h3", "ul", "li", "p", "blockquote", "code"}
            tags |= {"table", "thead", "tbody", "tr", "th", "td"}
            self.assertEqual({node.tag for node in page.iter()}, tags)
            shown = name.replace("\u2028", "\\xe2\\x80\\xa8")
            cells = [cell[0].text for cell in page.find("table/tbody/tr")]
            in_cell = shown.replace("\\|", "\\x5c|")
            self.assertEqual(cells, [f"net/{in_cell}", "f32", in_cell, "fail", in_cell])
            self.assertIn(shown, [code.text for code in page.findall("ul/li/code")])
            note = page.findall("blockquote/p")[1].text
            self.assertNotIn("@someone", note)
            self.assertIn(shown, note.replace("\u2060", ""))


if not shutil.which("cmark-gfm"):
    print("skipped: cmark-gfm is not installed")
    sys.exit(77)
unittest.main()
