#!/bin/sh
# The smallest agent: it notes the issue in a file. Put a real one in its place (see README.md).
# It starts in a checkout with no .git, and whatever it changes there becomes the patch.
set -eu
node -e '
  const { issue } = require(process.env.CRONRIG_CONTEXT);
  require("fs").appendFileSync("TODO.md", `- ${issue.title} (${issue.url})\n`);
'
