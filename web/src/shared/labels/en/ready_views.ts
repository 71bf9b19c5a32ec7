export const readyViews = { title: 'Views' };
