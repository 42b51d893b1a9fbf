// Where the data comes from. Both sources answer the same four questions, in the forms of documents.cc.

class ServerSource {
  isLive = true;

  async ask(name, parameters = {}) {
    const response = await fetch(`data/${name}?${new URLSearchParams(present(parameters))}`).catch(() => {
      throw new Error("The server does not answer.");
    });
    if (!response.ok) throw new Error((await response.text()).trim());
    return response.json();
  }

  overview() {
    return this.ask("overview");
  }

  coverage() {
    return this.ask("coverage");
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

  coverage() {
    return this.unpack("coverage");
  }

  async search({ pipeline, standing, text, skip, limit }) {
    const wanted = text?.toLowerCase();
    const holds = (field) => field?.toLowerCase().includes(wanted);
    const matchesText = (file) =>
      file.hash.startsWith(wanted) || holds(file.name) || holds(file.source) || holds(file.error) ||
      file.duplicates?.some(holds);
    const matches = (file) =>
      (pipeline === null || file.pipeline === pipeline) && (!standing || file.standing === standing) &&
      (!wanted || matchesText(file));
    const files = (await this.blocks()).flatMap((block) => block.filter(matches));
    return { total: files.length, files: files.slice(skip, skip + limit) };
  }

  async file(pipeline, hash) {
    for (const [number, block] of (await this.blocks()).entries()) {
      const place = block.findIndex((file) => file.hash === hash && (pipeline === null || file.pipeline === pipeline));
      if (place >= 0) return { ...block[place], ...(await this.unpack(`details-${number}`))[place] };
    }
    return null;
  }
}

const source = byId("data-overview") ? new EmbeddedSource() : new ServerSource();
