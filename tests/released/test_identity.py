"""What makes two runs the same run: the job's hash, the code's hash, the cases and the columns."""

import shlex
import unittest
from pathlib import Path

from released import ReleasedTest, digest, table
from tiny_elf import tiny_elf

DESCRIBE = "--plugin kernels.so --backend describe"
REFUSE = "--exec 'exit 77 # {dir}'"
JOBS = [
    f"verify shapes.yaml {DESCRIBE}",
    f"verify resnet50.yaml {DESCRIBE}",
    f"verify resnet50.yaml batches.yaml {DESCRIBE}",
    f"verify resnet50.yaml --shard 1/3 {DESCRIBE}",
    f"verify resnet50.yaml --batch 2 --dtype f16,bf16 --direction backward_data {DESCRIBE}",
    f"verify shapes.yaml --filter 'u*' --filter line --exclude line {DESCRIBE}",
    f"verify --case '{{input: [1, 3, 8, 8], filter: [4, 3, 3, 3]}}' {DESCRIBE}",
    f"verify batches.yaml {DESCRIBE}",
    f"verify batches.yaml {DESCRIBE} --threads 3 --label x --timeout 50 --reference naive",
    f"verify batches.yaml {DESCRIBE} --known-failures known.yaml",
    f"verify batches.yaml {DESCRIBE} --seed 7",
    f"verify batches.yaml {DESCRIBE} --repeat 3",
    f"verify batches.yaml {DESCRIBE} --backend describe:option",
    "verify batches.yaml --filter c* --backend cpu-direct --backend cpu-winograd:isa=portable",
    f"verify batches.yaml {REFUSE}",
    f"verify batches.yaml {REFUSE} --exec 'exit 77 # again {{dir}}'",
    *(f"verify batches.yaml {REFUSE} --layout {name}" for name in ("nc1hwc0", "nchw", "nhwc")),
    f"verify batches.yaml {REFUSE} --format raw",
    f"verify batches.yaml {REFUSE} --math tf32,narrow_sum",
    f"verify batches.yaml {REFUSE} --math late_bias,transform,unordered",
    f"run batches.yaml {DESCRIBE}",
    f"run batches.yaml {DESCRIBE} --rounds 7",
    f"run batches.yaml {DESCRIBE} --cache cold",
    f"run batches.yaml {DESCRIBE} --relative-to describe:other",
    f"run batches.yaml {DESCRIBE} --baseline kernels.so",
    f"run batches.yaml {DESCRIBE} --baseline kernels.so --threshold 5 --budget 2",
    f"run batches.yaml {DESCRIBE} --baseline-env A=1 --baseline-env B=2",
]
PROBLEM = (
    "suite case direction dtype output_dtype n c h w k r s p q stride_h stride_w "
    "pad_t pad_b pad_l pad_r dil_h dil_w groups bias activation count"
)
# A sanitizer's runtime brings these into every process.
SANITIZER_LIBRARIES = {"libgcc_s.so.1", "libstdc++.so.6"}


class Identity(ReleasedTest):
    def test_command_lines_have_the_same_job(self):
        self.build_plugin()
        lines = []
        for command in JOBS:
            first = self.rows(4, *shlex.split(command))[0]
            lines.append(f"{first['job']} {first['job_rows']:>2} {command}\n")
        self.assert_as_released("jobs.txt", "".join(lines))

    def test_shards_have_the_same_cases(self):
        lines = []
        for config, count in [("resnet50.yaml", 2), ("resnet50.yaml", 7), ("shapes.yaml", 3)]:
            for shard in (f"{index}/{count}" for index in range(count)):
                rows = self.rows(0, "plan", config, "--shard", shard)
                lines += [f"{shard} {r['case']} {r['dtype']} {r['direction']}\n" for r in rows]
        self.assert_as_released("shards.txt", "".join(lines))

    def test_configs_mean_the_same(self):
        self.assert_rows_as_released("plan.csv", self.rows(0, "plan", "shapes.yaml", "sums.yaml"))

    def test_the_columns_keep_their_names_and_order(self):
        today = list(self.rows(4, "verify", "batches.yaml", *shlex.split(REFUSE))[0])
        released = self.released_answer("columns.txt", "\n".join(today) + "\n").split()
        self.assertEqual(released, [column for column in today if column in released])

    def test_the_fuzzer_draws_the_same_cases(self):
        self.build_plugin()
        lines = []
        for code, options in [
            (4, f"--cases 1000 {DESCRIBE}"),
            (4, f"--cases 200 --seed 5 {DESCRIBE}"),
            (4, f"--cases 200 --seed 6 --dtype bf16 --direction backward_weights {DESCRIBE}"),
            (4, "--cases 200 --seed 7 --plugin kernels.so --backend nchw:away"),
            (4, f"--cases 30 --seed 8 {REFUSE}"),
            (0, "--cases 3 --seed 9 --plugin kernels.so --backend smallest"),
        ]:
            cases = table(self.rows(code, "fuzz", *shlex.split(options)), PROBLEM.split())
            lines += [f"{options}: {digest(cases.encode())}", *cases.splitlines()[1:4]]
        self.assert_as_released("fuzz.txt", "\n".join(lines) + "\n")

    def loaded_with_tiny_library(self, **contents):
        """The `code` of a plug-in that links the library, and the hash of each loaded file."""
        model = (self.root / "kernels.so").read_bytes()
        (self.root / "libtiny.so").write_bytes(tiny_elf(model, **contents))
        (row,) = self.rows(0, "verify", "batches.yaml", "--filter=a", "--plugin=kernels.so")
        files = (entry.rsplit(" ", 1) for entry in row["loaded"].split("; "))
        return row["code"], {Path(path).name: value for path, value in files}

    def test_code_has_the_same_hash(self):
        self.build_library("libtiny.so", 0)
        self.build_plugin("-DONLY_FIRST", "-Wl,--no-as-needed", "-Wl,-ltiny")
        code, files = self.loaded_with_tiny_library()
        self.assert_as_released("code.txt", files["libtiny.so"] + "\n")

        # Another library in the worker would change the code of every plug-in.
        own = {"kernels.so", "libcost.so", "libtiny.so"}
        self.assertEqual(set(files) - SANITIZER_LIBRARIES, own)
        # The code is the files' sum. Each is shown without its low 16 bits, which may carry.
        carry = (int(code[1:], 16) - sum(int(value[1:], 16) for value in files.values())) % 2**48
        self.assertLess(carry, len(files))

        rebuilt = self.loaded_with_tiny_library(note=b"another one.", unloaded=b"other debug")
        self.assertEqual(rebuilt[0], code)
        self.assertNotEqual(self.loaded_with_tiny_library(data=b"other data")[0], code)


if __name__ == "__main__":
    unittest.main()
