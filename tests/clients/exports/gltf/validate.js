// Prints what Khronos's validator finds in each file that is named, as one line of JSON.
import validator from "npm:gltf-validator@2.0.0-dev.3.10";

for (const path of Deno.args) {
  const { issues } = await validator.validateBytes(await Deno.readFile(path));
  console.log(JSON.stringify(issues.messages));
}
