description: Reproduce the lint steps of the CI workflows locally
ci: lint
