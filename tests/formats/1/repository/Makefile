LEVEL = 1

lint:
	@sh scripts/lint.sh

docs:
	echo docs
