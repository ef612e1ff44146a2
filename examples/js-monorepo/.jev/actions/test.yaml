description: Run the tests
effect: check
needs: [install]
run: npm test
hooks: [pre-push]
projects:
  money:
    cwd: packages/money
    inputs: [packages/money]
  cart:
    cwd: packages/cart
    inputs: [packages/cart, packages/money]
