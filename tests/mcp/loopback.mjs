// Loaded before a server, this makes it listen on a free loopback port, and prints that port.

import { Server } from "node:http";
import { stdout } from "node:process";

const { listen } = Server.prototype;

Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => stdout.write(`port ${this.address().port}\n`));
};
