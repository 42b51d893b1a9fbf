// Where the data comes from. Both sources answer the same four questions, in the forms of documents.cc.

const LONGEST_WAIT_MILLISECONDS = 120_000;
const MOST_IGNORED = 10;
const SHORTEST_HASH = 4;

class ServerSource {
  isLive = true;

  async ask(name, parameters = {}) {
    const address = `data/${name}?${new URLSearchParams(present(parameters))}`;
    const response = await fetch(address, { signal: AbortSignal.timeout(LONGEST_WAIT_MILLISECONDS) }).catch(() => {
      throw new Error("The server does not answer.");
    });
    if (!response.ok) throw new Error((await response.text()).trim());
    return response.json();
  }

  overview() {
    return this.ask("overview");
  }

  attention() {
    return this.ask("attention");
  }

  search(query) {
    return this.ask("files", query);
  }

  file(pipeline, hash) {
    return this.ask("file", { pipeline, hash });
  }
}

class EmbeddedSource {
  isLive = false;
  #blocks;

  unpack(id) {
    const text = atob(byId(`data-${id}`).textContent);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; ++at) bytes[at] = text.charCodeAt(at);
    return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
  }

  blocks() {
    const elements = () => [...document.querySelectorAll("[id^=data-files-]")];
    this.#blocks ??= Promise.all(elements().map((_, number) => this.unpack(`files-${number}`)));
    return this.#blocks;
  }

  overview() {
    return this.unpack("overview");
  }

  attention() {
    return this.unpack("attention");
  }

  async search({ pipeline, standing, text, skip, limit }) {
    const wanted = text?.toLowerCase();
    const holds = (field) => field?.toLowerCase().includes(wanted);
    const matchesText = (file) =>
      file.hash.startsWith(wanted) || holds(file.path ?? file.name) || holds(file.source) || holds(file.error) ||
      file.duplicates?.some(holds);
    const matches = (file) =>
      (pipeline === null || file.pipeline === pipeline) && (!standing || file.standing === standing) &&
      (!wanted || matchesText(file));
    const files = (await this.blocks()).flatMap((block) => block.filter(matches));
    const isIgnored = (file) => (pipeline === null || file.pipeline === pipeline) && holds(file.path);
    const ignored = wanted ? (await this.unpack("ignored")).filter(isIgnored).slice(0, MOST_IGNORED) : [];
    return { total: files.length, files: files.slice(skip, skip + limit), ignored };
  }

  async file(pipeline, hash) {
    const start = hash.toLowerCase();
    const isIt = (file) =>
      (pipeline === null || file.pipeline === pipeline) && start.length >= SHORTEST_HASH && file.hash.startsWith(start);
    const blocks = await this.blocks();
    const found = blocks.flatMap((block) => block.filter(isIt));
    if (found.length === 0 || found.some((file) => file.hash !== found[0].hash)) return null;
    const number = blocks.findIndex((block) => block.includes(found[0]));
    return { ...found[0], ...(await this.unpack(`details-${number}`))[blocks[number].indexOf(found[0])] };
  }
}

const source = byId("data-overview") ? new EmbeddedSource() : new ServerSource();
