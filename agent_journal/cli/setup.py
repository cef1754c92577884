"""`init`, `hooks` and `completion`."""

from __future__ import annotations

import click

from agent_journal.cli import common
from agent_journal.journal import Journal
from agent_journal.setup import text as setup_text

# These hand `git journal` and `git-journal` over to the completion of `agent-journal`. That is
# click's own, except in bash.
_SCRIPTS = {
    "bash": """
# bash cuts words at colons, so PATH:SYMBOL is put together again, and the reply cut likewise.
_agent_journal_completion() {
    local words=() word previous= IFS=$'\\n' kind value
    for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        if [[ $word == [:=] || $word == :: || $previous == [:=] || $previous == :: ]]; then
            words[${#words[@]} - 1]+=$word
        else
            words+=("$word")
        fi
        previous=$word
    done
    local last=${words[${#words[@]} - 1]#--*=} typed=
    [[ $last == *:* && $COMP_WORDBREAKS == *:* ]] && typed=${last%:*}:
    COMPREPLY=()
    while IFS=, read -r kind value; do
        case $kind in
            dir) compopt -o dirnames ;;
            file) compopt -o default ;;
            plain) printf -v value %q "${value#"$typed"}" && COMPREPLY+=("$value") ;;
        esac
    done < <(env COMP_WORDS="${words[*]}" COMP_CWORD=$((${#words[@]} - 1)) \\
        _AGENT_JOURNAL_COMPLETE=bash_complete "$1")
}
complete -o nosort -F _agent_journal_completion agent-journal

_git_journal() {
    local at=1
    while [[ ${COMP_WORDS[at]} != journal ]] && ((at < COMP_CWORD)); do ((at++)); done
    local rest=("${COMP_WORDS[@]:at+1}")
    local COMP_CWORD=$((COMP_CWORD - at)) COMP_WORDS=(agent-journal "${rest[@]}")
    _agent_journal_completion agent-journal
}
complete -o nosort -F _agent_journal_completion git-journal
""",
    "zsh": """
_git-journal() { _agent_journal_completion; }
compdef _agent_journal_completion git-journal
""",
    "fish": """
complete --command git-journal --wraps agent-journal
""",
}


@click.command()
@click.option("--no-hooks", is_flag=True, help="Leave the git hooks alone.")
@common.stage
@common.with_journal
def init(journal: Journal, no_hooks: bool, stage: bool) -> None:
    """Write the config and the schemas, and install the hooks."""
    result = journal.init(hooks=not no_hooks, stage=stage)
    common.print_result(result, setup_text.init)


@click.group()
def hooks() -> None:
    """Install or remove the git hooks."""


@hooks.command()
@common.with_journal
def install(journal: Journal) -> int:
    """Install pre-commit, post-merge and post-rewrite. Existing hooks keep running."""
    return common.answer(journal.install_hooks(), "text", setup_text.hooks)


@hooks.command()
@common.with_journal
def uninstall(journal: Journal) -> int:
    """Remove the hooks, and put back those that they replaced."""
    return common.answer(journal.uninstall_hooks(), "text", setup_text.hooks)


@hooks.command()
@common.formats()
@common.with_journal
def status(journal: Journal, form: str) -> int:
    """Show which hooks are installed."""
    return common.answer(journal.hooks_status(), form, setup_text.hooks)


@hooks.command()
@click.argument("hook", type=click.Choice(["pre-commit", "post-merge", "post-rewrite"]))
@click.argument("arguments", nargs=-1)
def run(hook: str, arguments: tuple[str, ...]) -> int:
    """Run one hook with git's arguments, as a hook manager does. Exit 3 means: block."""
    from agent_journal.check.git_hook import git_hook

    return git_hook(hook, list(arguments))


@click.command()
@click.argument("shell", type=click.Choice(list(_SCRIPTS)))
def completion(shell: str) -> None:
    """Print the script that completes commands, flags, ids and refs in a shell."""
    from click.shell_completion import FishComplete, ZshComplete

    completer = {"zsh": ZshComplete, "fish": FishComplete}.get(shell)
    program = click.get_current_context().find_root().command
    own = completer and completer(program, {}, "agent-journal", "_AGENT_JOURNAL_COMPLETE")
    common.print_plain((own.source() if own else "") + _SCRIPTS[shell])
