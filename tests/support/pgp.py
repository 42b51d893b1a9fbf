"""Keys and messages, made by gpg itself."""

import pathlib
import shutil
import subprocess
import tempfile

PASSPHRASE = "correct horse"


class Gpg:
    """A keyring with the keys of `us`, `bank` and `stranger`, and of `locked`, which has a passphrase."""

    def __enter__(self):
        # A socket's path must be short.
        self.home = pathlib.Path(tempfile.mkdtemp(prefix="gpg", dir="/tmp"))
        (self.home / "gpg-agent.conf").write_text("s2k-count 65536\n")
        for name in ("us", "bank", "stranger", "locked"):
            self("--quick-generate-key", f"<{name}@example.com>", "future-default", "default", "never", who=name)
            (self.home / f"{name}.public").write_bytes(self("--armor", "--export", f"{name}@"))
            (self.home / f"{name}.secret").write_bytes(self("--armor", "--export-secret-keys", f"{name}@", who=name))
        return self

    def __exit__(self, *_):
        subprocess.run(["gpgconf", "--homedir", self.home, "--kill", "gpg-agent"], check=True)
        shutil.rmtree(self.home, ignore_errors=True)

    def __call__(self, *arguments, given=b"", who="", passphrase=None):
        passphrase = passphrase or (PASSPHRASE if who == "locked" else "")
        options = ["--homedir", self.home, "--batch", "--pinentry-mode=loopback", "--passphrase", passphrase]
        result = subprocess.run(["gpg", *options, *arguments], input=given, capture_output=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def secret(self, name):
        return f"secrets:{self.home}/{name}.secret"

    def public(self, name):
        return f"secrets:{self.home}/{name}.public"

    def fingerprint(self, name):
        lines = self("--with-colons", "--fingerprint", f"{name}@").decode().splitlines()
        return next(line.split(":")[9] for line in lines if line.startswith("fpr:"))

    def seal(self, text, *options, to="us", by="bank"):
        encrypt = ["--encrypt", "--recipient", f"{to}@"] if to else []
        sign = ["--sign", "--local-user", f"{by}@"] if by else []
        return self(*encrypt, *sign, *options, given=text.encode() if isinstance(text, str) else text)
