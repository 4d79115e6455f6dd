"""The generated values. If they changed, exported folders would lose the strict rules."""

import shutil
import unittest

from released import ReleasedTest, describe_folder


class Inputs(ReleasedTest):
    def assert_export(self, name, *arguments):
        out = self.root / "out"
        self.convrig(0, "export", *arguments, "--no-expected", "--threads=1", "--out", out)
        lines = [f"{folder.name}: {describe_folder(folder)}\n" for folder in sorted(out.iterdir())]
        self.assert_as_released(f"export-{name}.txt", "".join(lines))
        shutil.rmtree(out)

    def test_every_type_and_direction(self):
        self.assert_export("shapes", "shapes.yaml")

    def test_another_seed_and_layout(self):
        self.assert_export("seed", "batches.yaml", "--seed=12345678901", "--layout=nhwc")

    def test_the_passes_of_declared_math(self):
        cases = ["sums.yaml", "--filter=long", "--filter=long-relu", "--layout=nchw"]
        self.assert_export("narrow-sum", *cases, "--math=narrow_sum")
        self.assert_export("transform", *cases, "--math=transform")

    def test_very_long_sums(self):
        self.assert_export("long-sums", "sums.yaml", "--filter=longe*", "--layout=nchw")


if __name__ == "__main__":
    unittest.main()
