// Fields that are set by clicking, and widgets that are made of several fields.
import { fieldsIn, isTick, opensList, plainName, takesValue } from './captions.js';
import { checkedState } from './controls.js';
import { attributeOf, focusedElement, isVisible, isWithin, matches, tagOf } from './dom.js';
import { takesText, usable } from './fields.js';
import { indexOf } from './indexes.js';
import { FIELDS, fieldValue, nameOf, roleOf, withoutSecrets } from './names.js';
import { refreshStyles } from './styles.js';
import { editorOf, outwards } from './widgets.js';

const SPREAD_LEVELS = 4;

/** @param {AnyElement} element */
const isToggle = element => isTick(element) || roleOf(element, tagOf(element)) === 'switch' || attributeOf(element, 'aria-pressed') !== null;

/** Whether it is on, or null if it is half on. @param {number} index */
export function toggleState(index) {
  const element = usable(index), state = element.ariaPressed === null ? checkedState(element) : element.ariaPressed;
  return state === 'mixed' ? null : state === 'checked' || state === 'true';
}

/**
 * What an element is, where it is not itself one ordinary field, and the index to go on with.
 * @param {number} index @returns {['field' | 'toggle' | 'ticks' | 'group' | 'cell' | 'opener', number]}
 */
export function shapeOfField(index) {
  refreshStyles();
  const element = usable(index);
  if (isToggle(element)) return ['toggle', index];
  if (takesValue(element)) return [opensList(element) && !takesText(element) && !matches(element, 'select, [role=combobox]') ? 'opener' : 'field', index];
  const inside = fieldsIn(element), cell = element.closest('[role=gridcell], [role=grid] td');
  if (inside.filter(isTick).length > 1) return ['ticks', index];
  if (inside.length === 1) return shapeOfField(indexOf(inside[0]));
  if (inside.length && matches(element, 'fieldset, [role=group]')) return ['group', indexOf(inside[0])];
  return cell ? ['cell', indexOf(cell)] : ['field', index];
}

/** The check boxes or radio buttons of a group. @param {number} index */
export function ticksIn(index) {
  refreshStyles();
  return fieldsIn(usable(index)).filter(isTick).map(each => {
    const role = roleOf(each, tagOf(each));
    return { index: indexOf(each), name: nameOf(each, tagOf(each), role), isRadio: role.endsWith('radio') };
  });
}

/** The fields of a widget that takes a start and an end, such as two dates or a slider's two handles. @param {number} index @param {number} count */
export function fieldsTaking(index, count) {
  refreshStyles();
  const field = usable(index), kindOf = (/** @type {AnyElement} */ each) => `${roleOf(each, tagOf(each))} ${each.type}`;
  if (count < 2 || /^(combobox|listbox) /.test(kindOf(field))) return null;
  const fields = outwards(field).take(SPREAD_LEVELS).map(fieldsIn).find(found => found.length > 1);
  const isOneWidget = fields?.length === count && fields[0] === field && fields.every(each => kindOf(each) === kindOf(field) && (each === field || !each.labels?.length));
  return isOneWidget ? fields.map(each => indexOf(each)) : null;
}

/** Whether a value lies at or past a slider's. @param {number} index @param {string} value */
export const wouldPass = (index, value) => Number(value) >= Number(usable(index).ariaValueNow ?? usable(index).value);

/** The grid's cell that is being edited. @type {AnyElement} */
let editedCell = null;
/** @param {number} index */
export function beginCell(index) {
  editedCell = usable(index);
}

/** The index of the field that the cell has opened, if it has. */
export function cellEditor() {
  refreshStyles();
  const focused = focusedElement(), field = fieldsIn(editedCell)[0] ?? (focused && takesValue(focused) && !isWithin(editedCell, focused) ? focused : null);
  return field && indexOf(field);
}

/** Null if the grid has drawn the cell again, or moved it. */
export const cellShows = () => (editedCell.isConnected ? withoutSecrets(editedCell, 'innerText') : null);

/** What a field holds, for telling if a later one changes it. Null for one that shows this text beside itself, or holds none. @param {number} index @param {string} text */
export function heldBy(index, text) {
  refreshStyles();
  const field = usable(index), near = outwards(field).take(SPREAD_LEVELS).toArray().at(-1);
  if (isToggle(field)) return String(toggleState(index));
  if (!FIELDS.has(tagOf(field)) || editorOf(field) || !isVisible(field)) return null;
  return takesText(field) && field.value === '' && text && plainName(near.textContent).includes(plainName(text.split(/ [/>] |[,;]/).at(-1))) ? null : fieldValue(field);
}
