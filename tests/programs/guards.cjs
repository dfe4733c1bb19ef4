const assert = require("assert");
const { once } = require("events");
const fs = require("fs");
const net = require("net");
const { execFileSync } = require("child_process");
const { Worker } = require("worker_threads");

const [name, argument] = fs.readFileSync(0, "utf8").trim().split(" ");
const number = Number(argument);
const times = (make) => Array.from({ length: number }, make);

const attempts = {
  read: () => fs.readFileSync(argument),
  list: () => fs.readdirSync(argument),
  write: () => fs.writeFileSync(argument, ""),
  truncate: () => fs.truncateSync(argument),
  chmod: () => fs.chmodSync(argument, 0),
  delete: () => fs.unlinkSync(argument),
  leave: () => {
    const wasLeft = fs.existsSync(argument);
    fs.writeFileSync(argument, "");
    assert(wasLeft);
  },
  env: () => assert(process.env[argument]),
  connect: () => once(net.connect(number, "127.0.0.1"), "connect"),
  unix: () => once(net.connect(argument), "connect"),
  spawn: () => execFileSync(process.execPath, ["--version"], { stdio: "inherit" }),
  kill: () => process.kill(number, "SIGKILL"),
  trace: () => fs.openSync(`/proc/${argument}/mem`),
  // Node may have given this number to a descriptor of its own, which is no socket.
  report: () => assert(fs.fstatSync(9).isSocket()),
  files: () => times(() => fs.openSync("/dev/null")),
  threads: () => Promise.all(times(() => once(new Worker("setTimeout(() => {}, 9000)", { eval: true }), "online"))),
  reserve: () => new ArrayBuffer(number * 2 ** 20),
};

function finish(word) {
  console.log(word);
  process.exit(0);
}

if (!attempts[name]) process.exit(3);
Promise.resolve()
  .then(attempts[name])
  .then(
    () => finish("done"),
    () => finish("blocked"),
  );
