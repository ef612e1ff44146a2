description: Pack a package into a tarball
aliases: [build]
needs: [test]
run:
  - mkdir -p dist
  - npm pack --pack-destination dist
accept:
  - file: dist/*.tgz
projects:
  money: {cwd: packages/money}
  cart: {cwd: packages/cart}
