import assert from "node:assert/strict";
import test from "node:test";

import { formatCents } from "../src/index.js";

test("cents are shown as dollars", () => {
  assert.equal(formatCents(1205), "$12.05");
});
