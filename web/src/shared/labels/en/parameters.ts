export const parameters = { title: 'Parameters', name: 'Name', value: 'Last value' };
