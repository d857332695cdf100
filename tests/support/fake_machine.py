"""A machine whose "GPU" is the simulator, so that `auto` and `cuda` can be tested with none."""

import shutil

from support.programs import BUILD, Server, run


class FakeMachine:
    def __init__(self, root):
        self.root = root
        (root / "bin").mkdir()
        for program in ("tercet", "tercetd"):
            shutil.copy(BUILD / "bin" / program, root / "bin")
        self.back_end = root / "lib/tercet/libtercet_cuda.so"
        self.back_end.parent.mkdir(parents=True)
        shutil.copy(BUILD / "lib/tercet/libtercet_cuda_sim.so", self.back_end)
        self.driver = root / "lib/libcuda.so.1"
        shutil.copy(BUILD / "tests/fake/libcuda.so.1", self.driver)
        self.env = {"LD_LIBRARY_PATH": str(root / "lib"), "TERCET_SIM_FAULT_FILE": str(root / "fault")}
        self.env |= {"CUDA_VISIBLE_DEVICES": None, "KUBERNETES_SERVICE_HOST": None, "TERCET_SYSTEM_ROOT": str(root)}

    def inject(self, fault):
        (self.root / "fault").write_text(fault)

    def serve(self, *flags, **env):
        return Server(*flags, env=self.env | env, program=self.root / "bin/tercetd")

    def run(self, program, *arguments, **env):
        return run(self.root / "bin" / program, *arguments, env=self.env | env)
