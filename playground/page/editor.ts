// CodeMirror, for the grammar and for the suite.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { colours } from "./syntax";

export interface Mark {
  severity: "error" | "warning" | "info";
  message: string;
  line: number;
  column?: number | null;
  end_column?: number | null;
}

const fromElsewhere = Annotation.define<boolean>();

// Chromium itself takes seconds to type over a selected line that has hundreds of coloured parts.
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { from, to } = view.state.selection.main;
    if (inputType !== "insertText" || data === null || to - from < 200) return false;
    view.dispatch(view.state.replaceSelection(data), {
      userEvent: "input.type",
      scrollIntoView: true,
    });
    return true;
  },
});

export class Editor {
  private readonly view: EditorView;

  constructor(
    parent: HTMLElement,
    private readonly label: string,
    private readonly onTyped: (text: string) => void,
  ) {
    this.view = new EditorView({ parent });
  }

  /** Starts afresh, so that undoing cannot bring another grammar's text. */
  open(doc: string, language: Extension) {
    const extensions = [
      lintGutter(),
      lineNumbers(),
      history(),
      highlightActiveLine(),
      bracketMatching(),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      matchMedia("(max-width: 800px)").matches ? EditorView.lineWrapping : [],
      typingOver,
      colours,
      language,
      EditorView.contentAttributes.of({ "aria-label": this.label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        const isTyped = !transactions.some((one) => one.annotation(fromElsewhere));
        if (docChanged && isTyped) this.onTyped(state.doc.toString());
      }),
    ];
    this.view.setState(EditorState.create({ doc, extensions }));
    this.view.scrollDOM.scrollTo(0, 0);
  }

  /** Changes only the part that differs, which leaves the cursor where it is. */
  replace(text: string, isOwn = true) {
    const old = this.view.state.doc.toString();
    const most = Math.min(old.length, text.length);
    let from = 0;
    let kept = 0;
    while (from < most && old[from] === text[from]) from++;
    while (from + kept < most && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    const insert = text.slice(from, text.length - kept);
    this.view.dispatch({
      changes: { from, to: old.length - kept, insert },
      annotations: fromElsewhere.of(!isOwn),
    });
  }

  // The engine counts characters, and JavaScript halves of some.
  private range({ line, column, end_column }: Omit<Mark, "severity" | "message">) {
    const { doc } = this.view.state;
    const { from, to, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    if (!column || !end_column) return { from: to - text.trimStart().length, to };
    const at = (place: number) => from + [...text].slice(0, Math.max(0, place - 1)).join("").length;
    return { from: at(column), to: Math.max(at(column), at(end_column)) };
  }

  mark(marks: Mark[]) {
    const found = marks.map((one) => ({ ...one, ...this.range(one) }));
    this.view.dispatch(setDiagnostics(this.view.state, found));
  }

  /** The cursor goes there without a selection, so that a stray key deletes nothing. */
  show(place: Omit<Mark, "severity" | "message">) {
    const { from } = this.range(place);
    const effects = EditorView.scrollIntoView(from, { y: "center", x: "nearest" });
    this.view.dispatch({ selection: { anchor: from }, effects });
    this.view.focus();
    this.view.dom.scrollIntoView({ block: "nearest" });
  }
}
