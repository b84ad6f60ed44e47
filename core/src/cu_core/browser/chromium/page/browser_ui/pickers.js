// The File System Access pickers, which a debugger cannot answer. One that opens becomes a file field, which `upload`
// can fill, and one that saves becomes a download. The page can never write to the user's own files.
import { report, standIn } from './stand_ins.js';

/** @param {any} view @param {'file' | 'directory'} kind @param {string} name @param {object} methods */
function makeHandle(view, kind, name, methods) {
  const type = kind === 'file' ? view.FileSystemFileHandle : view.FileSystemDirectoryHandle;
  const access = async (/** @type {{mode?: string}} */ wanted) => (wanted?.mode === 'readwrite' && !('createWritable' in methods) ? 'denied' : 'granted');
  const readOnly = async () => { throw new view.DOMException('It was given for reading only.', 'NotAllowedError'); };
  const shared = Object.assign(Object.create(type.prototype), {
    queryPermission: access, requestPermission: access, isSameEntry: async (/** @type {unknown} */ other) => other === handle,
    createWritable: readOnly, remove: readOnly, removeEntry: readOnly, move: readOnly,
  }, methods);
  // The methods are not its own, so that it can still be stored or posted.
  /** @type {any} */
  const handle = Object.create(shared, { kind: { value: kind, enumerable: true }, name: { value: name, enumerable: true } });
  return handle;
}

/** @param {any} view @param {File} file */
const fileHandle = (view, file) => makeHandle(view, 'file', file.name, { getFile: async () => file });

/** @param {any} view @param {string} name @param {File[]} files @param {number} depth Of its entries, in the files' paths. */
function folderHandle(view, name, files, depth) {
  /** @type {Map<string, any>} */
  const children = new Map();
  for (const [entry, inside] of Map.groupBy(files, file => file.webkitRelativePath.split('/')[depth])) {
    const isFile = inside[0].webkitRelativePath.split('/').length === depth + 1;
    children.set(entry, isFile ? fileHandle(view, inside[0]) : folderHandle(view, entry, inside, depth + 1));
  }
  const child = (/** @type {string} */ kind) => async (/** @type {string} */ entry, /** @type {{create?: boolean}} */ options) => {
    if (children.get(entry)?.kind === kind) return children.get(entry);
    throw new view.DOMException('There is no such entry.', options?.create ? 'NotAllowedError' : 'NotFoundError');
  };
  async function* entries() { yield* children; }
  return makeHandle(view, 'directory', name, {
    entries, [Symbol.asyncIterator]: entries, async *keys() { yield* children.keys(); }, async *values() { yield* children.values(); },
    getFileHandle: child('file'), getDirectoryHandle: child('directory'),
  });
}

/** @param {any} view @param {object} settings @returns {Promise<File[]>} */
function chooseFiles(view, settings) {
  const field = Object.assign(view.document.createElement('input'), { type: 'file' }, settings);
  return new Promise((resolve, reject) => {
    field.onchange = () => resolve([...field.files]);
    field.oncancel = () => reject(new view.DOMException('The user aborted a request.', 'AbortError'));
    field.showPicker();
  });
}

/** @param {any} view @param {string} name */
function downloadHandle(view, name) {
  let saved = new Blob();
  /** @param {{keepExistingData?: boolean}} [options] */
  async function createWritable(options) {
    let content = options?.keepExistingData ? saved : new Blob(), position = 0;
    const upTo = (/** @type {number} */ size) => new Blob([content.slice(0, size), new Uint8Array(Math.max(0, size - content.size))]);
    const stream = new view.WritableStream({
      write(/** @type {any} */ chunk) {
        const step = ['write', 'seek', 'truncate'].includes(chunk.type) ? chunk : { type: 'write', data: chunk };
        position = step.type === 'truncate' ? Math.min(position, step.size) : step.position ?? position;
        if (step.type === 'truncate') content = upTo(step.size);
        if (step.type !== 'write') return;
        const data = new Blob([step.data]);
        content = new Blob([upTo(position), data, content.slice(position += data.size)]);
      },
      close() {
        saved = content;
        Object.assign(view.document.createElement('a'), { href: view.URL.createObjectURL(saved), download: name }).click();
      },
    });
    const write = (/** @type {unknown} */ chunk) => {
      const writer = stream.getWriter(), written = writer.write(chunk);
      writer.releaseLock();
      return written;
    };
    return Object.assign(stream, {
      write,
      seek: (/** @type {number} */ to) => write({ type: 'seek', position: to }),
      truncate: (/** @type {number} */ size) => write({ type: 'truncate', size }),
    });
  }
  return makeHandle(view, 'file', name, { createWritable, getFile: async () => new view.File([saved], name) });
}

/** @param {any} view */
export function standInForPickers(view) {
  standIn(view, 'showOpenFilePicker', async (_, [options]) => (await chooseFiles(view, { multiple: options?.multiple })).map(file => fileHandle(view, file)));
  standIn(view, 'showDirectoryPicker', async () => {
    const files = await chooseFiles(view, { webkitdirectory: true });
    return folderHandle(view, files[0].webkitRelativePath.split('/')[0], files, 1);
  });
  standIn(view, 'showSaveFilePicker', async (_, [options]) => {
    const [ending = ''] = Object.values(options?.types?.[0]?.accept ?? {}).flat();
    return downloadHandle(view, options?.suggestedName || `download${ending}`);
  });
  // A dropped file, or one that a person chose earlier, has a real handle. Chrome asks before it is written to.
  const refusesWriting = async (/** @type {any} */ handle, mode = 'readwrite') => await handle.queryPermission({ mode }) === 'prompt' && (report('write'), true);
  standIn(view.FileSystemHandle?.prototype, 'requestPermission', async (real, args, handle) => (await refusesWriting(handle, args[0]?.mode ?? 'read') ? 'denied' : real(...args)));
  standIn(view.FileSystemFileHandle?.prototype, 'createWritable', async (real, args, handle) => {
    if (await refusesWriting(handle)) throw new view.DOMException('Permission denied', 'NotAllowedError');
    return real(...args);
  });
}
