/** Something in the address that cannot be searched for, in plain words, with a link that leads on. */
export class Problem extends Error {
  constructor(heading, advice, href, action) {
    super(heading);
    Object.assign(this, { advice, href, action });
  }
}
