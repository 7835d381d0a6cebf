"""The lines of TOKENS, at the start and when their file changes."""

from support.monitored import Monitored
from support.staffed import hashed
from support.waiting import wait_for_value

FAULTS = "lockstock_tokens_file_faults"
SECRET = "s3cr3t-t0ken"
ANN, BOB, CAT = (f"{SECRET}-{name}" for name in ("ann", "bob", "cat"))
FIRST = f"ann admin {ANN}\nbob support {hashed(BOB)}\n"


def assert_no_secret(process):
    digits = [hashed(token).removeprefix("sha256:")[:32] for token in (ANN, BOB, CAT)]
    assert not [each for each in (SECRET, *digits) if each in process.log().lower()]


class Follower:
    """A gateway with a file of its own. The service behind it takes any token."""

    def __init__(self, lab, path):
        self.path = path
        path.write_text(FIRST)
        self.program = Monitored(lab, "gateway", tokens_file=str(path), log_level="debug")

    def rights(self):
        """Of ann, bob and cat. Only the admin may set a limit, and the rest only read."""
        def right(token):
            status = self.program.gateway.request(
                "POST", "/v1/limits", {}, {"Authorization": f"Bearer {token}"}).status
            return {400: "admin", 403: "less", 401: None}[status]

        return [right(token) for token in (ANN, BOB, CAT)]


def test_each_change_of_the_file_is_followed(lab, tmp_path):
    # The new text, or None for no file; then the rights, and the number of faults.
    changes = {
        "added": (f"{FIRST}cat viewer {CAT}", ["admin", "less", "less"], 0),
        "revoked": (f"bob support {BOB}\n", [None, "less", None], 0),
        "roles": (f"ann viewer {ANN}\nbob admin {BOB}\n", ["less", "admin", None], 0),
        "slip": (f"cat {CAT}\nbob support {BOB}\n{CAT} viewer\n", [None, "less", None], 2),
        "empty": ("", [None, None, None], 0),
        "missing": (None, ["admin", "less", None], 1),
        "windows": (f"\ufeffcat ADMIN {hashed(CAT).upper()}\r\n\r\n# ann admin {ANN}\r\n"
                    f"\tbob  support\t{BOB} \r\n", [None, "less", "admin"], 0),
    }
    lab.start_stock(token=None, shop_token=None)
    followers = {name: Follower(lab, tmp_path / name) for name in changes}
    for name, follower in followers.items():
        assert follower.rights() == ["admin", "less", None]
        if changes[name][0] is None:
            follower.path.unlink()
        else:
            follower.path.write_bytes(changes[name][0].encode())
    for name, follower in followers.items():
        wait_for_value(follower.rights, changes[name][1], f"the rights after {name!r}")
        follower.program.wait_for(FAULTS, changes[name][2])
        follower.program.gateway.get("/v1/stock").ok()
        assert_no_secret(follower.program.process)
    (slip,) = followers["slip"].program.process.records("a line of the tokens is ignored")
    assert "line 1" in slip["cause"]

    mended = [followers["missing"], followers["slip"]]
    assert mended[0].rights() == changes["missing"][1]
    for follower in mended:
        follower.path.write_text(f"cat admin {CAT}\n")
    for follower in mended:
        wait_for_value(follower.rights, [None, None, "admin"], "the rights after a good file")
        follower.program.wait_for(FAULTS, 0)


def test_both_services_follow_a_swapped_link_on_an_open_connection(lab, tmp_path):
    def point_at(name, text):
        (tmp_path / name).write_text(text)
        (tmp_path / "next").symlink_to(name)
        (tmp_path / "next").replace(tmp_path / "tokens")

    point_at("first", FIRST)
    settings = {"tokens_file": str(tmp_path / "tokens"), "log_level": "debug"}
    services = [lab.start_stock(**settings), lab.start_order(**settings)]
    callers = [(lab.client(server, ANN), lab.client(server, BOB))
               for server in (lab.order, lab.stock)]
    for ann, bob in callers:
        assert (ann.ok("Whoami")["role"], bob.ok("Whoami")["name"]) == ("admin", "bob")
    point_at("second", f"robert viewer {BOB}\nops service {hashed(lab.token)}\n")
    for ann, bob in callers:
        wait_for_value(lambda: ann.call("Whoami").code, "UNAUTHENTICATED", "the revoked token")
        assert bob.ok("Whoami")["name"] == "robert"
    assert lab.order.ok("Whoami")["name"] == "ops", "a line can name TOKEN"
    for service in services:
        assert_no_secret(service)


def test_a_bad_line_stops_the_start_and_is_named_but_not_quoted(lab, tmp_path):
    bad_lines = {
        SECRET: "NAME ROLE TOKEN",
        f"cat viewer {SECRET} # a note": "NAME ROLE TOKEN",
        f"cat {SECRET} viewer": "role",
        f"cat shop-token {SECRET}": "role",
        f"{SECRET * 6} viewer cat": "name",
        f"cat viewer {SECRET},{SECRET}": "comma",
        f"cat viewer {SECRET}é": "ASCII",
        f"cat viewer {hashed(CAT)[:-1]}": "64 hexadecimal digits",
        f"cat viewer {hashed(CAT)}0": "64 hexadecimal digits",
        f"cat viewer {BOB}": "earlier line",
        f"cat viewer {hashed(lab.token)}": "TOKEN",
    }
    for number, (bad, cause) in enumerate(bad_lines.items()):
        path = tmp_path / f"tokens-{number}"
        path.write_text(text := f"{FIRST}\n{bad}\n", "utf-8")
        setting = {"tokens_file": str(path)} if number % 2 else {"tokens": text}
        program = lab.spawn(("order", "stock", "gateway")[number % 3], **setting)
        assert program.wait() == 2
        assert "line 4: " in program.log() and cause in program.log().partition("line 4: ")[2]
        assert_no_secret(program)


def test_a_file_that_cannot_be_used_stops_the_start(lab, tmp_path):
    (tmp_path / "wide").write_text(FIRST, "utf-16")
    for cause, settings in {
        "cannot be read": {"tokens_file": str(tmp_path / "missing")},
        "UTF-8": {"tokens_file": str(tmp_path / "wide")},
        "not both": {"tokens_file": str(tmp_path / "wide"), "tokens": FIRST},
    }.items():
        program = lab.spawn("stock", **settings)
        assert program.wait() == 2
        assert "TOKENS_FILE" in program.log() and cause in program.log()
