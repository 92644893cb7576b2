// `opencode run` prints nothing of retries, compactions, models or subagents. A plugin hears of all.

const isWanted = ({ type, properties }) =>
  type === "session.compacted" ||
  (type === "session.status" && properties.status?.type === "retry") ||
  (type === "message.part.updated" && properties.part?.type === "step-finish");

export const Turning = async () => {
  const models = new Map();
  return {
    event: async ({ event }) => {
      const { info, part } = event.properties ?? {};
      if (event.type === "message.updated" && info?.modelID) {
        models.set(info.id, `${info.providerID}/${info.modelID}`);
      } else if (isWanted(event)) {
        const line = { ...event.properties, type: event.type, model: models.get(part?.messageID) };
        process.stdout.write(`${JSON.stringify(line)}\n`);
      }
    },
  };
};
