// Suggest the device's time zone, unless the form has come back with a choice in it.
const zones = document.querySelector("form[data-untouched] select[name=timezone]");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones && [...zones.options].some((option) => option.value === here)) zones.value = here;
