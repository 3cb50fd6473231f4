// What Emscripten writes for playground/engine.c.
declare module "engine" {
  export interface Program {
    HEAPU8: Uint8Array;
    FS: {
      mkdir(path: string): void;
      chdir(path: string): void;
      readdir(path: string): string[];
      stat(path: string): { mode: number; mtime: Date };
      isFile(mode: number): boolean;
      utime(path: string, accessed: number, changed: number): void;
      readFile(path: string): Uint8Array;
      writeFile(path: string, data: string | Uint8Array): void;
    };
    allocateUTF8(text: string): number;
    UTF8ToString(address: number): string;
    _free(address: number): void;
    _engine_answer(request: number): number;
  }
  export default function start(settings: {
    relay(isMessage: boolean, text: string): void;
    stdin(): null;
    instantiateWasm(
      imports: WebAssembly.Imports,
      use: (made: WebAssembly.Instance) => void,
    ): object;
  }): Promise<Program>;
}
