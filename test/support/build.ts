import { execaSync } from "execa";

/** The tests drive the built CLI, so it must be current. */
export default function setup() {
  execaSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });
}
