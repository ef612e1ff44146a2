"""A step behaves as if typed, and nothing outlives a timeout or an interrupt."""

import os
import signal
import sys
from pathlib import Path

import psutil
import pytest
from support import JEV, is_alive, signal_a_thread, wait_for

FAMILY = """
sleep 300 & echo $! >> ../pids
python3 -c 'import os, time; os.setsid(); time.sleep(300)' & echo $! >> ../pids
(sleep 300 & echo $! >> ../pids)
echo $$ >> ../pids
wait
"""
COUNTS_INTERRUPTS = """
import os, pathlib, signal, time
seen = []
signal.signal(signal.SIGINT, lambda *_: (seen.append(1), os.write(1, b"cleaning")))
print("ready", flush=True)
while not pathlib.Path("../cleaned").exists():
    time.sleep(0.02)
print("interrupts:", len(seen))
"""


def pids(repo, count=4):
    file = repo.path.parent / "pids"
    wait_for(lambda: file.exists() and len(file.read_text().split()) >= count)
    return [int(pid) for pid in file.read_text().split()]


def outcomes(repo):
    return [receipt["outcome"] for receipt in repo.jev("log", "--json").json["receipts"]]


def test_a_timeout_ends_every_descendant(repo):
    repo.action("a", run=FAMILY, timeout=2)
    ran = repo.jev("do", "a")
    assert ran.code == 5 and "timed out after 2 s" in ran.err
    assert not any(map(is_alive, pids(repo)))


def test_a_timeout_also_ends_what_earlier_scripts_left_behind_but_not_a_service(repo):
    background = "sleep 300 & echo $! >> ../pids"
    repo.action("web", service=True, run="echo $$ > ../service; echo up; sleep 300", accept=[{"output": "up"}])
    repo.action("prepare", run=background)
    repo.action("a", needs=["web", "prepare"], run=[background, "sleep 300"], timeout=2)
    assert repo.jev("do", "a").code == 5
    survived = is_alive(int(repo.read("../service")))
    repo.jev("stop")
    assert survived and not any(map(is_alive, pids(repo, 2)))


def test_a_step_that_ignores_the_request_to_stop_is_killed(repo):
    repo.action("a", run="trap '' TERM; echo $$ > ../pids; while true; do sleep 1; done", timeout="0.5s")
    assert repo.jev("do", "a").code == 5
    assert not any(map(is_alive, pids(repo, 1)))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_jev_alone_leaves_no_orphan_and_no_pass(repo, number):
    for name in "ab":
        repo.action(name, effect="check", run="trap 'exit 0' INT TERM HUP" + FAMILY)
    with repo.start("do", "a", "b") as process:
        family = pids(repo, 8)
        process.send_signal(number)
        assert process.wait(60) == 130
    assert not any(map(is_alive, family))
    assert outcomes(repo) == ["unverified"] * 2


def test_a_signal_that_a_steps_thread_receives_stops_the_run(repo):
    for name in "ab":
        repo.action(name, effect="check", run="echo $$ >> ../pids; sleep 40")
    with repo.start("do", "a", "b") as process:
        steps = pids(repo, 2)
        signal_a_thread(process.pid, signal.SIGTERM)
        assert process.wait(30) == 130
    assert not any(map(is_alive, steps))


def test_a_background_process_that_holds_the_pipe_does_not_hold_jev(repo):
    repo.action("a", run="sleep 300 & echo $! > ../pids")
    assert repo.jev("do", "a", timeout=60).code == 0
    psutil.Process(pids(repo, 1)[0]).kill()


def test_a_step_has_a_real_terminal_and_its_output_is_still_kept(repo):
    script = r"""
        for descriptor in 0 1 2; do test -t $descriptor; done; stty size
        printf '\033[31mName? '; read -r name </dev/tty; echo "hi $name"
    """
    repo.action("ask", run=script, accept=[{"output": "^hi Zoë$"}])
    terminal = repo.terminal("do", "ask")
    terminal.expect_exact("24 80")
    terminal.expect_exact("\x1b[31mName? ")
    terminal.sendline("Zoë")
    terminal.read()
    assert terminal.wait() == 0
    assert "Name? Zoë\nhi Zoë" in repo.jev("log", "--output").out


def test_one_ctrl_c_is_one_interrupt_and_jev_waits_for_the_cleanup(repo):
    repo.action("a", run=COUNTS_INTERRUPTS, shell="python3")
    terminal = repo.terminal("do", "a")
    terminal.expect("ready")
    terminal.sendintr()
    terminal.expect("cleaning")
    (repo.path.parent / "cleaned").touch()
    terminal.expect("interrupts: 1")
    terminal.read()
    assert terminal.wait() == 130
    assert outcomes(repo) == ["unverified"]


def test_a_second_ctrl_c_forces_the_stop(repo):
    repo.action("a", run=COUNTS_INTERRUPTS, shell="python3")
    terminal = repo.terminal("do", "a")
    terminal.expect("ready")
    terminal.sendintr()
    terminal.expect("cleaning")
    terminal.sendintr()
    assert "interrupts:" not in terminal.read()
    assert terminal.wait() == 130


def test_resizing_suspending_and_the_terminals_modes_afterwards(repo):
    repo.action("a", run="echo ready; read -r _; stty size; stty -echo")
    shell = repo.terminal("--norc", "--noediting", "-i", program="bash", env={"PS1": "prompt> "})
    shell.sendline(f"before=$(stty -g); {JEV} do a")
    shell.expect("ready")
    shell.sendcontrol("z")
    shell.expect("Stopped")
    shell.setwinsize(30, 100)
    shell.sendline('fg; test "$before" = "$(stty -g)"; echo "restored=$?"')
    shell.expect("do a\r\n")
    wait_for(lambda: not shell.getecho())
    shell.sendline("")
    shell.expect("30 100")
    shell.expect("restored=0")
    shell.close(force=True)


def test_parallel_steps_show_progress_on_a_terminal(repo):
    repo.action("slow", effect="check", run="echo '[red]text'; until test -e ../go; do sleep 0.02; done")
    repo.action("quick", effect="check", run="true")
    terminal = repo.terminal("do", "slow", "quick", env={"NO_COLOR": "1"})
    terminal.expect_exact("slow | [red]text")
    terminal.expect(r"slow +0:00:\d\d")
    (repo.path.parent / "go").touch()
    terminal.expect("2 passed")
    assert terminal.wait() == 0


def test_a_background_job_outlives_a_step_on_a_terminal_and_can_still_print(repo):
    repo.action("start", run="(until test -e ../go; do sleep 0.05; done; echo still here; touch ../done) &")
    shell = repo.terminal("--norc", "--noediting", "-i", program="bash", env={"PS1": "prompt> "})
    shell.sendline("jev do start")
    shell.expect(r"(?s)passed.*prompt> ")
    repo.write("../go", "")
    shell.expect("still here")
    wait_for((repo.path.parent / "done").exists)
    shell.close()


def test_what_is_typed_ahead_reaches_the_shell(repo):
    setting = Path("/proc/sys/dev/tty/legacy_tiocsti")
    if os.geteuid() and setting.exists() and setting.read_text().strip() == "0":
        pytest.skip("this kernel lets no program give keys back to a terminal")
    repo.action("ask", run='echo ready; read -r name; echo "hello $name"; until test -e ../go; do sleep 0.05; done')
    shell = repo.terminal("--norc", "-i", program="bash", env={"PS1": "prompt> "})
    shell.sendline("jev do ask")
    shell.expect("ready")
    shell.send("Zoë\recho $((6 * 7))\recho $((2 * ")
    shell.expect("hello Zoë")
    repo.write("../go", "")
    shell.expect(r"\b42\r")
    shell.sendline("50))")
    shell.expect(r"\b100\r")
    shell.close()


@pytest.mark.parametrize("module", ["jevdo.cli.exits", "click", "jevdo.commands.do"])
def test_ctrl_c_during_start_up_prints_no_traceback(repo, module):
    interrupted_at_import = f"""
import signal, sys
from jevdo.__main__ import main
sys.addaudithook(lambda event, args: (event, *args[:1]) == ("import", "{module}") and signal.raise_signal(2))
main()
"""
    ran = repo.run(sys.executable, "-c", interrupted_at_import, "do", "test", "--json")
    assert ran.code == 130 and "Traceback" not in ran.err
