// Objects, closures, strings, sorting and JSON: a little of everything that scripts do.
function tree(depth) {
    return depth === 0 ? {} : {left: tree(depth - 1), right: tree(depth - 1)};
}

function size(node) {
    return node.left ? 1 + size(node.left) + size(node.right) : 1;
}

var total = 0;
for (var round = 0; round < 30; round++) {
    var words = [], counts = {};
    for (var i = 0; i < 3000; i++) words.push("w" + (i * 7919 + round) % 1009);
    words.sort().forEach(function (word) { counts[word] = (counts[word] || 0) + 1; });
    total += Object.keys(JSON.parse(JSON.stringify(counts))).length;
    total += words.join(" ").replace(/w1\d+/g, "x").length + size(tree(13));
}
print(total);
