export function send(url: string, body: Body) {
  return fetch(url, { method: 'POST', body, });
}
