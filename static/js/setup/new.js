// The first step: an election's name, time zone and ballot.
import { api } from "../lib/api.js";
import { find, onSubmit } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { done, idFor, lines, text } from "./forms.js";

const ELECTIONS = "/api/v1/elections";

const zones = find("[name=time_zone]", HTMLSelectElement);
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if ([...zones.options].some((option) => option.value === here)) zones.value = here;

onSubmit(find("#new-election", HTMLFormElement), async (data) => {
  const name = text(data, "name") ?? "";
  const choices = lines(data, "choices");
  if (choices.length === 1) throw new Error(t("A contest needs two choices or more."));
  const id = idFor(name, await api("GET", ELECTIONS));
  const contests = choices.length ? [{ id: "main", name, choices }] : [];
  await api("POST", ELECTIONS, { id, name, time_zone: zones.value, phase: "rehearsal", contests });
  done(t("The election is created. Now add its boxes."), `/e/${id}/setup`);
});
