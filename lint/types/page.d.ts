// Shapes that the page scripts share with each other and with the service.

/**
 * An element of any kind. The scripts tell kinds apart by tag or by a member's presence, which is faster than
 * `instanceof`, so the members of each kind that they use are optional here.
 */
type AnyElement = Element
  & Partial<Pick<HTMLElement, 'blur' | 'focus' | 'innerText' | 'isContentEditable' | 'offsetHeight' | 'offsetWidth' | 'style' | 'title'>>
  & Partial<Pick<HTMLInputElement, 'alt' | 'defaultValue' | 'files' | 'labels' | 'list' | 'max' | 'min' | 'multiple'
    | 'readOnly' | 'required' | 'select' | 'size' | 'src' | 'step' | 'type' | 'useMap' | 'value'>>
  & Partial<Pick<HTMLSelectElement, 'options' | 'selectedOptions'>>
  & Partial<Pick<HTMLOptionElement, 'label' | 'selected'>>
  & { assignedNodes?(): Node[]; control?: AnyElement; editContext?: object; href?: string | SVGAnimatedString; open?: boolean };

/** A child that `typeOf` has yet to tell apart: an element, or text with its `data`. */
type AnyNode = AnyElement & Partial<Pick<Text, 'data'>>;

/** A CSS rule of any kind. */
type AnyRule = CSSRule & Partial<Pick<CSSStyleRule, 'cssRules' | 'selectorText' | 'style'>>
  & { styleSheet?: CSSStyleSheet; start?: string };

type Point = [x: number, y: number];

/** One line of a snapshot. `more` holds the further fields, already in words. */
interface Line { index: number; role: string; flags: string[]; name: string; value: string; more: string }
interface ReadOptions { whole: boolean; within?: number | null; urls: boolean; records: boolean; depth: number; uncut?: boolean }

/** A run of text, a label, a value or a picture's address, with the element that it belongs to. */
interface Piece { text: string; button?: AnyElement; field?: AnyElement; picture?: AnyElement; forms?: string[] }
/** One form of a piece, and how well it names the thing that says it. */
interface Fact { piece: Piece; place: number; form: number; text: string; rank: number }
/** What a node said at one moment. `key` is the page's own id for its data. */
interface Sighting { node: AnyNode; key: string; pieces: Piece[]; peers: Peers; facts?: Fact[]; text?: string }
/** The siblings of one kind that were seen at the same moment. `others` are those of the next kind. */
interface Peers { kind: string; all: Sighting[]; others?: Peers; byText?: Map<string, Set<Sighting>> }
/** An item of a list, or a pane with a `title`, around a node. */
interface Surroundings { element: AnyElement; title: AnyElement | null; outer: Surroundings | null; seen?: Sighting }
interface Identity { own: Sighting; around: Surroundings | null }

/** An option of a <select>. A string is its label or its value. */
type Choice = string | { label?: string; value?: string; index?: number };

/** What is known of the text that is about to be entered. */
interface Entry { length: number; isCard: boolean }

type TextPattern = string | { source: string; flags: string };
type RoleState = 'checked' | 'disabled' | 'expanded' | 'pressed' | 'selected';
type RoleStep = { by: 'role'; role: string; name?: TextPattern; exact?: boolean; level?: number; includeHidden?: boolean }
  & Partial<Record<RoleState, boolean>>;
interface FilterStep { by: 'filter'; hasText?: TextPattern; hasNotText?: TextPattern; has?: Step[]; hasNot?: Step[]; visible?: boolean }
/** A step that searches under each element found so far. */
type SearchStep = RoleStep
  | { by: 'plain css'; selector: string }
  | { by: 'xpath'; path: string }
  | { by: 'chain'; steps: Step[] }
  | { by: 'handle'; key: string }
  | { by: 'path'; places: number[] }
  | { by: 'holder'; id: string }
  | { by: 'text' | 'own text' | 'label'; text: TextPattern; exact?: boolean }
  | { by: 'attribute'; name: string; text: TextPattern; exact?: boolean };
/** `css` is any of Playwright's selectors, which selectors.js turns into other steps. */
type Step = SearchStep | { by: 'css'; selector: string } | FilterStep | { by: 'nth'; place: number } | { by: 'and'; steps: Step[] } | { by: 'or'; steps: Step[] };

/** A selector's part between combinators. `pseudos` are those that Chrome cannot test. */
interface Compound { combinator: string; css: string; pseudos: { name: string; inner: string | null }[] }
type ElementTest = (element: AnyElement, scope: ParentNode) => boolean;
type Position = 'center' | { x: number; y: number };
/** `data` is in base64. */
interface GivenFile { name: string; mimeType: string; data: string }

// What Chrome has and TypeScript's library lacks.
declare const scheduler: { postTask(task: Function, options: { priority: string }): Promise<unknown> };
interface CSSStyleDeclaration { webkitTextSecurity: string }
interface AnimationEffect extends Pick<KeyframeEffect, 'getKeyframes' | 'target'> {}

/** What person/typing.js exports, once a person has had the tab. */
declare var cuPerson: { hasTypedIn(field: Element): boolean } | undefined;
/** What early.js exports. */
declare var cuEarly: { edited: Set<Element>; earlier: WeakMap<Element, string>; announced: WeakMap<Element, string>; wasInTime: boolean; judgeWith(judge: ((event: Event) => void) | null): void };
/** The debugger's binding in cu's own world: see receipts.py. */
declare function cuReceipt(payload: string): void;
