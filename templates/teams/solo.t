t("GOAL", 2, builder)
