export const app = { title: 'Open a log' };
