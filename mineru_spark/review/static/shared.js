// What the page's scripts share: making elements, and calling the server.

export const byId = (id) => document.getElementById(id);

/** A new element. A string among its children becomes text, never markup. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

/** The server's answer. Throws an Error with a message for the reviewer. */
export async function call(method, path, body) {
  const response = await fetch(path, { method, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The command no longer answers, so this step was not saved. All earlier ones were.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export function say(message) {
  byId("message").textContent = message;
}
