// Runs the modules of assets/web on a page that has no server. ucl/panels/standalone.py fills in their sources.
{
  const sources = MODULES;
  const addressOf = (source) => `data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`;
  const imports = Object.fromEntries(Object.entries(sources).map(([name, source]) => [`ucl/${name}`, addressOf(source)]));
  const map = Object.assign(document.createElement("script"), { type: "importmap", text: JSON.stringify({ imports }) });
  const { entry } = document.currentScript.dataset;
  document.head.append(map);
  import(`ucl/${entry}`);
}
