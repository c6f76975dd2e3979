/* eslint-disable @typescript-eslint/no-explicit-any -- the API's description is untyped */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { CACHE } from "./gitea.ts";

const FILE = join(CACHE, "agents/node_modules/@octokit/openapi/generated/api.github.com.json");
const JSON_TYPE = "application/json";

// Ajv refuses `nullable` with no `type` beside it, which OpenAPI uses.
const api = JSON.parse(readFileSync(FILE, "utf8"), (_, value) => {
  if (value?.nullable !== true || value.type) return value;
  return { anyOf: [{ type: "null" }, { ...value, nullable: undefined }] };
});
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
ajv.addSchema({ components: { schemas: api.components.schemas } }, "api");

const operations = Object.entries<any>(api.paths).flatMap(([template, methods]) =>
  Object.entries<any>(methods).map(([method, operation]) => ({ template, method, ...operation })),
);

function resolve(node: any): any {
  if (!node?.$ref) return node;
  const keys: string[] = node.$ref.split("/").slice(1);
  return keys.reduce((parent, key) => parent[key], api);
}

const anchored = new Map<object, object>();

function check(subject: string, schema: object | undefined, value: unknown) {
  if (!schema) throw new Error(`${subject} is not in GitHub's description`);
  if (!anchored.has(schema))
    anchored.set(schema, JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"api#/')));
  if (!ajv.validate(anchored.get(schema)!, value))
    throw new Error(`${subject}: ${ajv.errorsText()}`);
}

/** GitHub's own example of a reply. */
export function exampleOf(id: string, status: number): any {
  const { responses } = operations.find(({ operationId }) => operationId === id);
  const { examples } = resolve(responses[status]).content[JSON_TYPE];
  return resolve(Object.values(examples)[0]).value;
}

/** The operation that a request names, with the means to check it. Each check throws. */
export function describedCall(method: string, pathname: string) {
  const match = ({ template }: any) =>
    new RegExp(`^${template.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(pathname);
  const operation = operations.find((each) => each.method === method.toLowerCase() && match(each));
  if (!operation) throw new Error("it is not in GitHub's description");
  const parameters: any[] = operation.parameters.map(resolve);
  return {
    id: operation.operationId as string,
    path: { ...match(operation)?.groups },
    checkRequest(query: URLSearchParams, body: object | undefined) {
      for (const [name, text] of query) {
        const schema = parameters.find((each) => each.in === "query" && each.name === name)?.schema;
        check(`the parameter ${name}`, schema, schema?.type === "integer" ? Number(text) : text);
      }
      const schema = operation.requestBody?.content[JSON_TYPE].schema;
      if (schema || body) check("the request", schema, body);
      for (const [key, value] of Object.entries(body ?? {}))
        check(`the request's ${key}`, schema.properties[key], value);
    },
    checkReply(status: number, body: unknown) {
      const reply = resolve(operation.responses[status]);
      check(`the reply ${status}`, reply?.content[JSON_TYPE].schema, body);
    },
  };
}
