t("GOAL", planner, human, t:build(3, builder, critic))
