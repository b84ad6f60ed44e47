// What the service can call, as `cu.name(...)`. Arguments and results cross as JSON.
import { dropAim, takeAim } from './aims.js';
import { calendarStep, dateHint, dateParts, dateShown, isCalendarShown, isSpinner, mayHaveCalendar, monthNames, spinnerValue } from './calendars.js';
import { addClosedRoots, addFrame, addListening, addWheeled, isPdf, measureViewport, pageTitle, takeSuspects } from './dom.js';
import { hasUnsavedChanges } from './edits.js';
import { forcedPoint, frameName, giveFiles, isControlFocused, isFieldFocused, moveFocus } from './elements.js';
import { Refusal, StaleIndex } from './errors.js';
import { checkChoice, choose, chooseOption, focusSelect, isListOpen, optionForNumber } from './choices.js';
import { copyFromEditor, isEditorMarkup } from './editors.js';
import { beginEditing, beginFill, fileField, focusOn, focusPicker, kindOfField, paste, plainValue, selectText, setDirectly, wasEdited } from './fields.js';
import { beginCell, cellEditor, cellShows, fieldsTaking, heldBy, shapeOfField, ticksIn, toggleState, wouldPass } from './forms.js';
import { beginGathering, endGathering, gatherMore, hasTable, howGridIsDrawn, turnsPage } from './grids.js';
import { beginChoosing, choicesShown, chooserIndex, findOption, hadSeveral, isEmptyBoxFocused, isListModal, isListShown, isListShut, isTag, leaveList, returnToOpenList, scrollOptions, searchBox, showsChoice, unwantedOption } from './lists.js';
import { pdfData, readMarkdown } from './markdown.js';
import { describeTarget, hasFocusInside, takesSecret } from './describing.js';
import { findNamed } from './naming.js';
import { beginSliding, slideNear, sliderValue } from './sliders.js';
import { beginTyping, checkGuard, guardField } from './typing.js';
import { commit, leaveField, readBack, returnToField } from './values.js';
import { endViewTransitions, hideFrames, isPainted, namesAddress, showFrames, shownFrames } from './frames.js';
import { elementAt, nextIndex, resumeCounting } from './indexes.js';
import { describeMatches, elementsAt, query, queryOnly, showsText, whyUnfit } from './locators.js';
import { afterPress, checkClick, checkWidget, dragOutcome, expectDrag, expectKey, expectMove, expectNoPress, expectPress, expectWheel, stopJudging } from './receipts.js';
import { beginWheel, endWheel, nextTurn, scrollFrom } from './scrolling.js';
import { boxAt, controlNear, dropShift, frameAt, frameMatrix, isUnderMouse, pointOf, revealAt, whatIsAt } from './targets.js';
import { measureVitals } from './vitals.js';
import { readDocument } from './walker.js';

/** @type {Record<string, Function>} */
const functions = {
  addClosedRoots, addFrame, addListening, isPdf, takeSuspects, origin: () => origin, title: pageTitle, viewport: measureViewport,
  counting, element: elementAt, read: readDocument,
  controlNear, dropShift, frameAt, frameMatrix, isUnderMouse, pointOf, box: boxAt, hit: whatIsAt, reveal: revealAt,
  addWheeled, beginWheel, endWheel, nextTurn, scroll: scrollFrom,
  afterPress, checkClick, checkWidget, dragOutcome, expectDrag, expectKey, expectMove, expectNoPress, expectPress, expectWheel, stopJudging,
  beginEditing, beginFill, copyFromEditor, isEditorMarkup, fileField, focusPicker, kindOfField, paste, plainValue, selectText, setDirectly, wasEdited, focus: focusOn,
  beginTyping, checkGuard, guardField, commit, leaveField, readBack, returnToField,
  checkChoice, choose, chooseOption, focusSelect, isListOpen, optionForNumber, beginSliding, slideNear, sliderValue,
  describeMatches, elementsAt, query, queryOnly, showsText, whyUnfit,
  dropAim, takeAim, forcedPoint, frameName, giveFiles, isControlFocused, isFieldFocused, moveFocus, measureVitals,
  findNamed, describeTarget, hasFocusInside, takesSecret, shownFrames, pdfData, readMarkdown,
  howGridIsDrawn, beginGathering, endGathering, gatherMore, hasTable, turnsPage,
  beginChoosing, isTag, choicesShown, chooserIndex, findOption, hadSeveral, isEmptyBoxFocused, isListModal, isListShown, leaveList, returnToOpenList, scrollOptions, searchBox, showsChoice, isListShut, unwantedOption,
  calendarStep, dateHint, dateParts, dateShown, isCalendarShown, isSpinner, mayHaveCalendar, monthNames, spinnerValue,
  beginCell, cellEditor, cellShows, fieldsTaking, heldBy, shapeOfField, ticksIn, toggleState, wouldPass,
  hasUnsavedChanges, endViewTransitions, hideFrames, isPainted, namesAddress, showFrames,
};

/**
 * Calls a function that gives out indexes, and also says where the count then stands.
 * @param {number} heard @param {number} next @param {string} name @param {unknown[]} args
 */
function counting(heard, next, name, ...args) {
  resumeCounting(heard, next);
  return [functions[name](...args), nextIndex];
}

/**
 * Chrome sends a thrown object as a handle, and the page may be gone before its fields are fetched.
 * So the expected errors leave as JSON that names their type, which document.py decodes.
 * @param {unknown} error
 */
function throwToService(error) {
  if (error instanceof StaleIndex) throw JSON.stringify({ type: 'StaleIndex', index: error.index });
  if (error instanceof Refusal) throw JSON.stringify({ type: error.constructor.name, message: error.message });
  throw error;
}

/** @param {Function} run */
const forService = run => (/** @type {unknown[]} */ ...args) => {
  try {
    const result = run(...args);
    return result instanceof Promise ? result.catch(throwToService) : result;
  } catch (error) {
    throwToService(error);
  }
};

export const api = Object.fromEntries(Object.entries(functions).map(([name, run]) => [name, forService(run)]));
