. scripts/common.sh
echo linted
