// Starts `git-journal lsp`, and asks for the text that the protocol has no prompt for.
// All else is the server's work: see agent_journal/lsp/.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

// Each command of the palette runs the server's code action of one kind.
const ACTIONS = {
  record: "refactor.journal.record",
  open: "refactor.journal.open",
  reaffirm: "quickfix.journal.reaffirm",
  follow: "quickfix.journal.follow",
};

let client;

// A relative path, here or on PATH, could name a file of the workspace, so neither is used.
function program() {
  const chosen = vscode.workspace.getConfiguration("agentJournal").inspect("path").globalValue;
  const name = process.platform === "win32" ? "git-journal.exe" : "git-journal";
  const onPath = (process.env.PATH ?? "").split(path.delimiter).map((each) => path.join(each, name));
  return (chosen ? [chosen] : onPath).find((each) => path.isAbsolute(each) && fs.existsSync(each));
}

// Gives undefined if the user gives up.
async function ask(task) {
  const prompts = task.id
    ? { note: "What did you look at, and why does the entry still stand?" }
    : {
        question: "What had to be decided?",
        chosen: "What was chosen?",
        rationale: "Why? You can add more in the entry's file.",
      };
  const title = task.id ? `Reaffirm ${task.id}` : "Record a decision";
  const typed = {};
  for (const [field, prompt] of Object.entries(prompts)) {
    const validateInput = (text) => (text.trim() || field === "rationale" ? "" : prompt);
    typed[field] = await vscode.window.showInputBox({ title, prompt, validateInput, ignoreFocusOut: true });
    if (typed[field] === undefined) return undefined;
  }
  return typed;
}

async function executeCommand(command, [task], next) {
  if (command === "journal.open") return next(command, [task]);
  const document = vscode.window.activeTextEditor?.document;
  if (command === "journal.write" && !Object.keys(task.typed).length) {
    task = { ...task, typed: await ask(task) };
    if (!task.typed) return undefined;
  }
  if (document?.isDirty) await document.save(); // Only saved code is pinned.
  return next(command, [task]);
}

async function start() {
  const command = program();
  if (!command) {
    const advice = "Install agent-journal with the extra lsp, or give its full path in agentJournal.path.";
    return vscode.window.showErrorMessage(`git-journal was not found. ${advice}`);
  }
  const server = { command, args: ["lsp"], options: { cwd: os.homedir() } };
  const options = { documentSelector: [{ scheme: "file" }], middleware: { executeCommand } };
  client = new LanguageClient("agentJournal", "agent-journal", server, options);
  return client.start();
}

async function deactivate() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

function hasJournal(folder) {
  const above = path.dirname(folder);
  return fs.existsSync(path.join(folder, ".journal")) || (above !== folder && hasJournal(above));
}

function activate(context) {
  if (!vscode.workspace.isTrusted) return;
  let isWanted = false;
  const startOnce = () => {
    if (!isWanted) start();
    isWanted = true;
  };
  const startFor = (uri) => uri.scheme === "file" && hasJournal(uri.fsPath) && startOnce();
  const journals = vscode.workspace.createFileSystemWatcher("**/.journal", false, true, true);
  context.subscriptions.push(
    journals,
    journals.onDidCreate(startOnce),
    vscode.workspace.onDidOpenTextDocument((document) => startFor(document.uri)),
    vscode.commands.registerCommand("agentJournal.restart", () => {
      isWanted = true;
      return deactivate().then(start);
    }),
    ...Object.entries(ACTIONS).map(([name, kind]) =>
      vscode.commands.registerCommand(`agentJournal.${name}`, () =>
        vscode.commands.executeCommand("editor.action.codeAction", { kind, apply: "ifSingle" }),
      ),
    ),
  );
  vscode.workspace.textDocuments.forEach((document) => startFor(document.uri));
}

module.exports = { activate, deactivate };
