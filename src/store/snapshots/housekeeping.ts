import * as fs from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../disk/fileError';
import { pacer } from '../../disk/pace';
import { listFolder } from '../../disk/read';

export async function folderSize(root: string): Promise<number> {
  const pace = pacer();
  const folders = [root];
  let bytes = 0;
  for (const folder of folders) {
    for (const entry of listFolder(folder)) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      else bytes += ifPresent(path, () => fs.lstatSync(path).size) ?? 0;
    }
    await pace();
  }
  return bytes;
}
