// Each has an answer in the sample library as well as in the literature.

const ARTICLE = `Six things that people say about their health

Here is what we hear most often.

Ibuprofen relieves tension headache. Antibiotics cure the common cold, so it is worth asking for them early. If your knees ache, keep moving: exercise reduces knee pain in people with osteoarthritis.

Listening to music improves sleep quality in adults with insomnia. Yearly chest X-ray screening reduces deaths from lung cancer. Copper bracelets relieve arthritis pain.

Talk to your doctor before you change any treatment.`;

export const EXAMPLES = [
  {
    note: "Two claims in one",
    text: "Ibuprofen relieves tension headache and antibiotics cure the common cold.",
  },
  { note: "A question", text: "Does exercise reduce knee pain in osteoarthritis?" },
  {
    note: "A denial",
    text: "It is a myth that statins reduce heart attacks in people with chronic kidney disease.",
  },
  { note: "An article", text: ARTICLE },
];
