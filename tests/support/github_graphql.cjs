// Runs queries against GitHub's published schema, one for each line of input. The data comes with
// each query, so this knows nothing of the mock's state. Usage: node THIS NODE_MODULES
const { readFileSync } = require("node:fs");
const modules = process.argv[2];
const { buildClientSchema, getNamedType, graphqlSync } = require(`${modules}/graphql`);
const published = JSON.parse(readFileSync(`${modules}/@octokit/graphql-schema/schema.json`));
const schema = buildClientSchema(published.data ?? published, { assumeValid: true });

function page(all, { first, after }, size) {
  if (!(first >= 1 && first <= 100)) throw new Error("`first` must be from 1 to 100");
  const start = Number(after ?? 0);
  const end = start + Math.min(first, size);
  const pageInfo = { hasNextPage: end < all.length, endCursor: String(end) };
  return { nodes: all.slice(start, end), pageInfo };
}

function fieldResolver(source, args, { size, mutations }, { fieldName, parentType, returnType }) {
  if (!(fieldName in source)) throw new Error(`the mock has no ${parentType}.${fieldName}`);
  const value = source[fieldName];
  if (getNamedType(returnType).name.endsWith("Connection")) return page(value, args, size);
  if (Object.keys(args).length === 0) return value;
  // A field with arguments is a table, whose keys are their values.
  const key = args.input?.pullRequestId ?? args.id ?? args.number ?? `${args.owner}/${args.name}`;
  if (!(key in value)) throw new Error(`Could not resolve to a ${getNamedType(returnType)}: ${key}`);
  if (args.input) mutations.push([fieldName, key]);
  return value[key];
}

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { query, variables, root, size } = JSON.parse(line);
  const contextValue = { size, mutations: [] };
  const answer = graphqlSync({
    schema, source: query, variableValues: variables, rootValue: root, contextValue, fieldResolver,
  });
  console.log(JSON.stringify({ answer, mutations: contextValue.mutations }));
});
