import assert from "node:assert/strict";
import test from "node:test";

import { total } from "../src/index.js";

test("the total counts every line", () => {
  const lines = [
    { cents: 250, quantity: 2 },
    { cents: 99, quantity: 1 },
  ];
  assert.equal(total(lines), "$5.99");
});
